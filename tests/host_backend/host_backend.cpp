#include "host_backend.hpp"

#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP
#include "lda/gpu/kernels/device_backend.cuh"

namespace adsegment::lda::gpu {

std::unique_ptr<Backend> open_host_backend(std::int64_t available_bytes) {
  return std::make_unique<host_kernels::DeviceBackend>(
      std::make_shared<host_kernels::Device>(available_bytes));
}

}  // namespace adsegment::lda::gpu
