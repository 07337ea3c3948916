#pragma once

#include <algorithm>
#include <cstdint>

#include "common/ragged_builders.hpp"

namespace adsegment::inline common {

// Prefetches the cache line at `address`. The volatile statement prevents GCC from treating the
// function as free of side effects and eliminating calls to it.
inline void prefetch_cache_line(const void* address) {
  __builtin_prefetch(address);
  __asm__ volatile("");
}

// Prefetches 4 KiB beyond `address`, for arrays read in runs too short for the hardware prefetcher.
// The target may be out of bounds, which is harmless for a prefetch.
inline void prefetch_stream(const void* address) {
  const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(address) + 4'096;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic past the end is undefined.
  prefetch_cache_line(reinterpret_cast<const void*>(ahead));
}

// Prefetches for a traversal of `groups` in an unpredictable `order`: the offset of group
// `order[i + 16]` and the first items of group `order[i + 6]`.
template <class Item>
void prefetch_upcoming_groups(const RaggedArray<Item>& groups, std::span<const std::int32_t> order,
                              Index i) {
  prefetch_cache_line(&groups.offsets[order[std::min(i + 16, std::ssize(order) - 1)]]);
  const std::span<const Item> items = groups[order[std::min(i + 6, std::ssize(order) - 1)]];
  constexpr Index kItemsPerCacheLine = 64 / sizeof(Item);
  for (Index line = 0; line < 4; ++line)
    prefetch_cache_line(items.data() + std::min(line * kItemsPerCacheLine, std::ssize(items)));
}

}  // namespace adsegment::inline common
