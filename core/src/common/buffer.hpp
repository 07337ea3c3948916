#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include "adsegment/common/array.hpp"

namespace adsegment::inline common {

// Allocates `byte_count` bytes aligned to a cache line. A large allocation precedes a long
// computation, so it first checks for an interrupt and for available memory.
void* allocate_buffer(std::size_t byte_count);
void free_buffer(void* memory) noexcept;
// Returns freed heap memory to the operating system. Some allocators otherwise retain the memory of
// many small blocks indefinitely.
void release_freed_memory();

template <class T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <class Other>
  BufferAllocator(const BufferAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_buffer(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) noexcept { free_buffer(memory); }

  template <class Item>
  void construct(Item* address) {
    if constexpr (!std::is_trivially_copyable_v<Item>) ::new (static_cast<void*>(address)) Item;
  }
  template <class Item, class Source>
  void construct(Item* address, Source&& source) {
    ::new (static_cast<void*>(address)) Item(std::forward<Source>(source));
  }

  bool operator==(const BufferAllocator& /*other*/) const { return true; }
};

// A vector for large arrays, aligned to a cache line and backed by huge pages where available.
// Elements are NOT initialised, not even by default member initialisers, unless a fill value is
// passed.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

}  // namespace adsegment::inline common
