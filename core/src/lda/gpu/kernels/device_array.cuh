// Arrays in device memory, and the Thrust algorithms that run on them.
#pragma once

#include <thrust/scan.h>
#include <thrust/sort.h>

#include <memory>
#include <string>
#include <vector>

#include "adsegment/common/error.hpp"

#ifdef __CUDACC__
#include "lda/gpu/kernels/cuda_device.cuh"
#else
#include "lda/gpu/kernels/host_device.cuh"
#endif

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;
  // The values are uninitialised.
  DeviceArray(const Device& device, int64_t size)
      : data_(size > 0 ? static_cast<T*>(device.allocate(size * sizeof(T))) : nullptr),
        size_(size) {}
  DeviceArray(const Device& device, int64_t size, const void* source) : DeviceArray(device, size) {
    upload(source);
  }

  T* data() const { return data_.get(); }
  int64_t size() const { return size_; }

  void fill_bytes(int byte) {
    if (size_ > 0) Device::fill_bytes(data(), byte, size_ * sizeof(T));
  }
  void upload(const void* source) {
    if (size_ > 0) Device::upload(data(), source, size_ * sizeof(T));
  }
  void download(void* target) const {
    if (size_ > 0) Device::download(target, data(), size_ * sizeof(T));
  }
  std::vector<T> to_vector() const {
    std::vector<T> values(size_);
    download(values.data());
    return values;
  }
  T download_last() const {
    T value{};
    Device::download(&value, data() + size_ - 1, sizeof(T));
    return value;
  }

 private:
  struct Deleter {
    void operator()(T* memory) const noexcept { Device::deallocate(memory); }
  };

  std::unique_ptr<T, Deleter> data_;
  int64_t size_ = 0;
};

template <class T>
DeviceArray<T> make_zeroed_array(const Device& device, int64_t size) {
  DeviceArray<T> array(device, size);
  array.fill_bytes(0);
  return array;
}

// Replaces sizes by offsets, and returns the sum. The last element of `sizes` is not a size: it
// must be initialised, and receives the sum.
inline int64_t scan_sizes(const Device& device, DeviceArray<int64_t>& sizes) {
  device.run_thrust([&](const auto& policy) {
    thrust::exclusive_scan(policy, sizes.data(), sizes.data() + sizes.size(), sizes.data());
  });
  return sizes.download_last();
}

inline void stable_sort_pairs(const Device& device, DeviceArray<uint32_t>& keys,
                              DeviceArray<uint32_t>& values) {
  device.run_thrust([&](const auto& policy) {
    thrust::stable_sort_by_key(policy, keys.data(), keys.data() + keys.size(), values.data());
  });
}

// Throws InputError if `job` needs more `bytes` than the device has available.
inline void require_device_memory(const Device& device, int64_t bytes, const std::string& job,
                                  const std::string& remedy) {
  constexpr int64_t kMegabyte = 1'000'000;
  const int64_t available_bytes = device.get_available_bytes();
  if (bytes <= available_bytes) return;
  throw InputError(job + " needs " + std::to_string(divide_up(bytes, kMegabyte)) +
                   " MB of GPU memory, but " + device.get_name() + " has " +
                   std::to_string(available_bytes / kMegabyte) + " MB available. " + remedy +
                   R"(, or use `device` = "cpu".)");
}

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
