// ReliefF and RReliefF (Robnik-Sikonja and Kononenko 2003). A feature's weight is its difference
// between nearest neighbours with different targets, minus its difference between those with equal
// targets.
#pragma once

#include <vector>

#include "adsegment/capping/policy_options.hpp"
#include "capping/log/feature.hpp"

namespace adsegment::capping {

// Returns the weight of each of `features`, in [-1, 1]. If `is_classification`, `target` must
// contain both 0 and 1 and no other value. Rows tied at the distance of the last neighbour share
// its weight, so the result does not depend on row order.
std::vector<double> compute_relief_weights(const Features& features, const Array<double>& target,
                                           bool is_classification,
                                           const FeatureRankingOptions& options,
                                           const Context& context);

}  // namespace adsegment::capping
