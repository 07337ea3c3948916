// The interface of cuda_device.cuh, on the calling thread through Thrust's CPU back end. Compile it
// with THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <cstddef>
#include <new>
#include <string>

#include "lda/gpu/kernels/platform.cuh"

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

// A function is static only if it is static in cuda_device.cuh.
// NOLINTBEGIN(readability-convert-member-functions-to-static, modernize-use-string-view)
class Device {
 public:
  explicit Device(int64_t available_bytes) : available_bytes_(available_bytes) {}

  void bind_thread() const {}
  std::string get_name() const { return "Thrust's CPU back end"; }
  int64_t get_available_bytes() const { return available_bytes_; }

  // Fills the memory with a pattern, so that tests expose reads of uninitialised values.
  void* allocate(std::size_t bytes) const {
    return std::memset(::operator new(bytes, kAlignment), 0xab, bytes);
  }
  static void deallocate(void* memory) noexcept { ::operator delete(memory, kAlignment); }

  static void fill_bytes(void* target, int byte, std::size_t bytes) {
    std::memset(target, byte, bytes);
  }
  static void upload(void* target, const void* source, std::size_t bytes) {
    std::memcpy(target, source, bytes);
  }
  static void download(void* target, const void* source, std::size_t bytes) {
    std::memcpy(target, source, bytes);
  }
  static void synchronize() {}

  template <class Kernel>
  static void launch(uint32_t count, const Kernel& kernel) {
    thrust::for_each_n(thrust::device, thrust::counting_iterator<uint32_t>(0), count, kernel);
  }

  template <class Algorithm>
  void run_thrust(const Algorithm& algorithm) const {
    algorithm(thrust::device);
  }

 private:
  static constexpr std::align_val_t kAlignment{64};

  int64_t available_bytes_;
};
// NOLINTEND(readability-convert-member-functions-to-static, modernize-use-string-view)

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
