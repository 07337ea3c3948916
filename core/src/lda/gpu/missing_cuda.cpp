// Replaces cuda_backend.cu in a build without CUDA.
#include "adsegment/common/error.hpp"
#include "lda/gpu/backend.hpp"

namespace adsegment::lda::gpu {

std::unique_ptr<Backend> open_cuda_backend() {
  throw InputError(
      R"(`device` is "cuda", but this build of adsegment has no CUDA support. Install it from )"
      R"(source with nvcc 13 or later on the PATH, or use `device` = "cpu".)");
}

}  // namespace adsegment::lda::gpu
