#pragma once

#include <cstdint>
#include <memory>

#include "lda/gpu/backend.hpp"

namespace adsegment::lda::gpu {

// Returns a back end that runs the GPU kernels on the calling thread, with the same results as a
// GPU. It reports `available_bytes` of free memory, whatever has been allocated.
std::unique_ptr<Backend> open_host_backend(std::int64_t available_bytes = std::int64_t{1} << 40);

}  // namespace adsegment::lda::gpu
