// The only file that nvcc compiles.
#include "lda/gpu/kernels/device_backend.cuh"

namespace adsegment::lda::gpu {

std::unique_ptr<Backend> open_cuda_backend() {
  return std::make_unique<cuda_kernels::DeviceBackend>(std::make_shared<cuda_kernels::Device>());
}

}  // namespace adsegment::lda::gpu
