#pragma once

#include "capping/replay/breakdown.hpp"
#include "capping/replay/intervals.hpp"

namespace adsegment::capping {

// Returns the sums of each group of `by` in the partition `log`, had each pair been served under
// its cap in `caps`. Each sum has at most one increment.
KeyedSums<ReplaySum> sum_replay(const ImpressionLog& log, const Array<double>& caps,
                                const ReplayOptions& options, const Breakdown& by,
                                const Context& context);

// Converts each of `sums` to estimates with confidence intervals.
std::vector<ReplayResult> finalize_replay(const std::vector<ReplaySum>& sums,
                                          const ReplayOptions& options, const Breakdown& by);

}  // namespace adsegment::capping
