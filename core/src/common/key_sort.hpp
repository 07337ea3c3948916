#pragma once

#include <algorithm>
#include <cstdint>

#include "common/simd_vector.hpp"

namespace adsegment::inline common {

// Up to this many keys, all-pairs SIMD comparison is faster than std::sort, whose branches are
// mispredicted.
constexpr Index kMaxRankSortSize = 512;

// Writes `keys`, which must be distinct and non-negative, to `sorted` in ascending order. `keys`
// must have capacity for `pad_to_lanes(size)` elements.
template <int kWidth>
void sort_keys(const std::int32_t* keys, Index size, std::int32_t* sorted) {
  if (size > kMaxRankSortSize) {
    std::sort(sorted, std::copy_n(keys, size, sorted));
    return;
  }
  using Bits = typename SimdVector<kWidth, kWidth>::Bits;
  for (Index first = 0; first < size; first += kWidth) {
    const Bits lane_keys = *reinterpret_cast<const Bits*>(keys + first);
    Bits ranks{};
    Bits odd_ranks{};
    for (Index other_index = 0; other_index + 1 < size; other_index += 2) {
      ranks -= (keys[other_index] - lane_keys) >> 31;
      odd_ranks -= (keys[other_index + 1] - lane_keys) >> 31;
    }
    if (size % 2 == 1) ranks -= (keys[size - 1] - lane_keys) >> 31;
    std::int32_t sorted_indices[kWidth];
    *reinterpret_cast<Bits*>(sorted_indices) = ranks + odd_ranks;
    for (Index lane = 0; lane < std::min<Index>(kWidth, size - first); ++lane)
      sorted[sorted_indices[lane]] = keys[first + lane];
  }
}

// Sorts `items` by the non-negative member `key`. Short lists, the common case in a log, use
// sort_keys().
template <int kWidth, class Item>
void sort_by_member(std::span<Item> items, std::int32_t Item::* key) {
  constexpr Index kMaxShortSize = 64;
  std::int32_t keys[kMaxShortSize] = {};
  std::int32_t key_bits_union = 0;
  for (Index i = 0; i < std::min(std::ssize(items), kMaxShortSize); ++i) {
    key_bits_union |= items[i].*key;
    keys[i] = static_cast<std::int32_t>(items[i].*key * kMaxShortSize + i);
  }
  if (std::ssize(items) > kMaxShortSize || key_bits_union > INT32_MAX / kMaxShortSize) {
    std::sort(items.begin(), items.end(),
              [key](const Item& a, const Item& b) { return a.*key < b.*key; });
    return;
  }
  std::int32_t sorted[kMaxShortSize];
  sort_keys<kWidth>(keys, std::ssize(items), sorted);
  Item unsorted[kMaxShortSize];
  std::copy(items.begin(), items.end(), unsorted);
  for (Index i = 0; i < std::ssize(items); ++i) items[i] = unsorted[sorted[i] % kMaxShortSize];
}

}  // namespace adsegment::inline common
