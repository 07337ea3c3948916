#pragma once

#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace adsegment::inline common {

// The signed type of all sizes and indices.
using Index = std::int64_t;

// An immutable array whose copies share one buffer. The buffer is a moved-in vector or, without
// copying, memory that the host owns.
template <class T>
class Array {
 public:
  using Element = T;

  Array() = default;
  Array(const T* data, Index size, std::shared_ptr<const void> owner)
      : data_(data), size_(size), owner_(std::move(owner)) {}

  template <class Allocator>
  Array(std::vector<T, Allocator> values)
      : Array(std::make_shared<const std::vector<T, Allocator>>(std::move(values))) {}

  const T* data() const { return data_; }
  Index size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  const T& operator[](Index index) const { return data_[index]; }

  // Returns a view of the same bytes as elements of type `Other`, sharing ownership of the buffer.
  template <class Other>
  Array<Other> reinterpret() const {
    const Index byte_count = size_ * Index{sizeof(T)};
    return {reinterpret_cast<const Other*>(data_), byte_count / Index{sizeof(Other)}, owner_};
  }

 private:
  template <class Vector>
  explicit Array(const std::shared_ptr<const Vector>& values)
      : Array(values->data(), std::ssize(*values), values) {}

  const T* data_ = nullptr;
  Index size_ = 0;
  std::shared_ptr<const void> owner_;
};

}  // namespace adsegment::inline common
