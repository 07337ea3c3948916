#pragma once

#include <vector>

#include "adsegment/common/array.hpp"

namespace adsegment::stats {

// Returns the inverse of `matrix`, which is symmetric positive definite with `size` rows.
std::vector<double> invert_positive_definite(const std::vector<double>& matrix, Index size);

}  // namespace adsegment::stats
