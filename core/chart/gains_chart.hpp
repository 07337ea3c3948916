// Charts of held-out lift and click share against reach.
#pragma once

#include "chart/source_table.hpp"

namespace adsegment::chart {

// Plots one line per element of `k_values`. If `k_values` is empty, plots `best_k` and an evenly
// spaced subset of the values of k in `gains`.
Chart make_study_gains_chart(const SourceTable& gains, Index best_k, std::vector<Index> k_values);

// Plots one line for targeting by segment and one for targeting by score.
Chart make_plan_gains_chart(const SourceTable& gains);

}  // namespace adsegment::chart
