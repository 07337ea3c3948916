#pragma once

#include <string>
#include <utility>
#include <vector>

#include "capping/policy/fit.hpp"

namespace adsegment::capping {

using MethodSpecs = std::vector<std::pair<std::string, MethodSpec>>;

// Fits each of `specs` on the data before `split` and replays the policy from `split` onward. The
// columns are method, the totals, the gain over no cap with its paired confidence interval, and the
// learners' scores if any were cross-validated.
Table compare_caps(const PartitionedLog& log, double split, const MethodSpecs& specs,
                   const FitSettings& settings, const Context& context);

}  // namespace adsegment::capping
