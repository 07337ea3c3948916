#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace adsegment::inline common {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// Missing values follow R: the minimum integer, NaN or a negative code. Missing text is empty.
inline bool is_missing(std::int32_t value) {
  return value == std::numeric_limits<std::int32_t>::min();
}
inline bool is_missing(std::int64_t value) {
  return value == std::numeric_limits<std::int64_t>::min();
}
inline bool is_missing(double value) { return std::isnan(value); }

}  // namespace adsegment::inline common
