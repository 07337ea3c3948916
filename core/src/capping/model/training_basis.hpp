// What all methods that use prices learn from a training log, whatever their features.
#pragma once

#include <vector>

#include "capping/model/encoding.hpp"
#include "capping/replay/replay_options.hpp"
#include "capping/window/count_support.hpp"

namespace adsegment::capping {

struct TrainingBasis {
  // With no split.
  ReplayOptions options;
  Encoding campaign_encoding;
  // `campaign_max_caps` is indexed by the levels of `campaign_encoding`.
  CapSupport support;
  // By bin of a pair's impression count, the relative click rate that fatigue does not explain.
  // Empty unless fatigue was estimated within pairs.
  std::vector<double> activity_rates;
};

TrainingBasis make_training_basis(const PartitionedLog& log, ReplayOptions options,
                                  const Context& context);

}  // namespace adsegment::capping
