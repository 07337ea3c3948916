#include "evaluation/cells.hpp"

#include <algorithm>

#include "common/prefetch.hpp"

namespace adsegment::evaluation {

AdTotals compute_training_totals(std::span<const Cell> cells) {
  AdTotals totals;
  double squared_impressions = 0;
  double offset_adjustment = 0;
  for (const Cell& cell : cells) {
    prefetch_stream(&cell);
    totals.counts += cell.training;
    squared_impressions += cell.squared_impressions;
    offset_adjustment += cell.offset_adjustment;
  }
  const auto impressions = static_cast<double>(totals.counts.impressions);
  totals.ctr = impressions > 0
                   ? static_cast<double>(totals.counts.clicks) / (impressions + offset_adjustment)
                   : 0;
  totals.users_per_impression = impressions / std::max(squared_impressions, 1.0);
  return totals;
}

}  // namespace adsegment::evaluation
