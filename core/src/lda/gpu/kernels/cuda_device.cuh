// Memory, copies and kernel launches on a CUDA device. Each host thread has its own stream, so that
// threads can run fits side by side.
#pragma once

#include <cuda_runtime.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include <cstddef>
#include <limits>
#include <string>

#include "adsegment/common/error.hpp"
#include "lda/gpu/kernels/platform.cuh"

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

inline std::string format_status(cudaError_t status) {
  return std::string(cudaGetErrorName(status)) + " (" + cudaGetErrorString(status) + ")";
}

inline void check_status(cudaError_t status, const char* operation) {
  if (status == cudaSuccess) return;
  // Resets the thread's last error, which would otherwise fail its next launch.
  static_cast<void>(cudaGetLastError());
  const char* remedy =
      status == cudaErrorMemoryAllocation
          ? R"(Free GPU memory, lower `k` or `max_users`, or use `device` = "cpu".)"
          : R"(Use `device` = "cpu".)";
  throw InputError(std::string(operation) + " failed on the GPU with " + format_status(status) +
                   ". " + remedy);
}

constexpr uint32_t kThreadsPerBlock = 128;

template <class Kernel>
__global__ void __launch_bounds__(kThreadsPerBlock) run_kernel(uint32_t count, Kernel kernel) {
  const uint32_t index = blockIdx.x * kThreadsPerBlock + threadIdx.x;
  if (index < count) kernel(index);
}

class Device {
 public:
  Device() {
    int device_count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&device_count); status != cudaSuccess) {
      static_cast<void>(cudaGetLastError());
      throw InputError(R"(`device` is "cuda", but no CUDA device is available: )" +
                       format_status(status) + ". Install an NVIDIA driver for CUDA " +
                       std::to_string(CUDART_VERSION / 1000) +
                       R"( or later, check CUDA_VISIBLE_DEVICES, or use `device` = "cpu".)");
    }
    check_status(cudaGetDevice(&ordinal_), "cudaGetDevice");
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, ordinal_};
    check_status(cudaMemPoolCreate(&pool_, &properties), "cudaMemPoolCreate");
    // The pool keeps freed memory for the next fit, and returns it when the device is closed.
    uint64_t threshold = std::numeric_limits<uint64_t>::max();
    const cudaError_t status =
        cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &threshold);
    if (status != cudaSuccess) static_cast<void>(cudaMemPoolDestroy(pool_));
    check_status(status, "cudaMemPoolSetAttribute");
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  // A destructor cannot throw. The call that caused a failure here has already reported it.
  ~Device() {
    static_cast<void>(cudaStreamSynchronize(cudaStreamPerThread));
    static_cast<void>(cudaMemPoolDestroy(pool_));
  }

  // Call it on each thread before the thread uses the device.
  void bind_thread() const { check_status(cudaSetDevice(ordinal_), "cudaSetDevice"); }

  std::string get_name() const {
    cudaDeviceProp properties{};
    check_status(cudaGetDeviceProperties(&properties, ordinal_), "cudaGetDeviceProperties");
    return properties.name;
  }

  int64_t get_available_bytes() const {
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    check_status(cudaMemGetInfo(&free_bytes, &total_bytes), "cudaMemGetInfo");
    return static_cast<int64_t>(free_bytes) + get_pool_bytes(cudaMemPoolAttrReservedMemCurrent) -
           get_pool_bytes(cudaMemPoolAttrUsedMemCurrent);
  }

  void* allocate(std::size_t bytes) const {
    void* memory = nullptr;
    check_status(cudaMallocFromPoolAsync(&memory, bytes, pool_, cudaStreamPerThread), "Allocation");
    return memory;
  }
  // Called by destructors. A failure is permanent, so the next checked call reports it.
  static void deallocate(void* memory) noexcept {
    static_cast<void>(cudaFreeAsync(memory, cudaStreamPerThread));
  }

  static void fill_bytes(void* target, int byte, std::size_t bytes) {
    check_status(cudaMemsetAsync(target, byte, bytes, cudaStreamPerThread), "cudaMemsetAsync");
  }
  // `source` is pageable memory, which the runtime has read when the call returns.
  static void upload(void* target, const void* source, std::size_t bytes) {
    check_status(
        cudaMemcpyAsync(target, source, bytes, cudaMemcpyHostToDevice, cudaStreamPerThread),
        "A copy from the host");
  }
  static void download(void* target, const void* source, std::size_t bytes) {
    check_status(
        cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToHost, cudaStreamPerThread),
        "A copy to the host");
    synchronize();
  }
  static void synchronize() {
    check_status(cudaStreamSynchronize(cudaStreamPerThread), "A kernel");
  }

  // Enqueues kernel(index) for each index below `count`.
  template <class Kernel>
  static void launch(uint32_t count, const Kernel& kernel) {
    if (count == 0) return;
    run_kernel<<<divide_up(count, kThreadsPerBlock), kThreadsPerBlock, 0, cudaStreamPerThread>>>(
        count, kernel);
    check_status(cudaGetLastError(), "A kernel launch");
  }

  // Calls algorithm(policy) with a Thrust policy that uses this thread's stream and the pool.
  template <class Algorithm>
  void run_thrust(const Algorithm& algorithm) const {
    TemporaryAllocator allocator{this};
    try {
      algorithm(thrust::cuda::par_nosync(allocator).on(cudaStreamPerThread));
    } catch (const thrust::system_error& error) {
      check_status(static_cast<cudaError_t>(error.code().value()), "A sort or scan");
      throw;
    }
  }

 private:
  struct TemporaryAllocator {
    using value_type = char;
    const Device* device;

    char* allocate(std::ptrdiff_t bytes) { return static_cast<char*>(device->allocate(bytes)); }
    void deallocate(char* memory, std::size_t /*bytes*/) { Device::deallocate(memory); }
  };

  int64_t get_pool_bytes(cudaMemPoolAttr attribute) const {
    uint64_t bytes = 0;
    check_status(cudaMemPoolGetAttribute(pool_, attribute, &bytes), "cudaMemPoolGetAttribute");
    return static_cast<int64_t>(bytes);
  }

  int ordinal_ = 0;
  cudaMemPool_t pool_ = nullptr;
};

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
