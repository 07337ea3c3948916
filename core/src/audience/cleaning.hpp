#pragma once

#include "adsegment/audience/options.hpp"
#include "audience/partitioned_audience.hpp"

namespace adsegment::audience {

// Drops robots, then outlying clickers, then non-clickers with a query count out of range, then
// rarely clicked ads. With `kSafe`, the last two steps run only if `min_queries` or `min_clickers`,
// respectively, is set. With other rules, the second runs only if `outlier_p_value` is set.
PartitionedAudience clean_audience(PartitionedAudience audience, const CleaningOptions& options,
                                   const Context& context);

}  // namespace adsegment::audience
