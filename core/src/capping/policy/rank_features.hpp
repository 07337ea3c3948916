#pragma once

#include "adsegment/table/table.hpp"
#include "capping/policy/relief.hpp"

namespace adsegment::capping {

// Returns the columns feature and relief, by descending weight. `examples` has the format of
// cap_examples.
Table rank_features(const Frame& examples, const FeatureRankingOptions& options,
                    const Context& context);

}  // namespace adsegment::capping
