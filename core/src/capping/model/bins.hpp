// Bins of exposure numbers and caps: one bin per integer up to 16, then four bins per power of two.
#pragma once

#include <bit>
#include <cstdint>

#include "adsegment/common/array.hpp"

namespace adsegment::capping {

constexpr Index kExactBinCount = 16;
// Covers every number up to 2^31.
constexpr Index kMaxBins = kExactBinCount + Index{4} * (31 - 4);

// Returns the 0-based bin of `number`, which must be at least 1.
inline Index get_bin_index(Index number) {
  if (number <= kExactBinCount) return number - 1;
  const int exponent = 63 - std::countl_zero(static_cast<std::uint64_t>(number - 1));
  return kExactBinCount + Index{4} * (exponent - 4) + ((number - 1) >> (exponent - 2) & 3);
}

// Returns the largest number in `bin`: 1 to 16, 20, 24, 28, 32, 40, 48, ...
inline Index get_bin_max(Index bin) {
  if (bin < kExactBinCount) return bin + 1;
  return (5 + (bin - kExactBinCount) % 4) << (2 + (bin - kExactBinCount) / 4);
}

}  // namespace adsegment::capping
