// Each ad's held-out lift within strata, for a study's table of ads.
#pragma once

#include <array>
#include <functional>

#include "evaluation/held_out.hpp"

namespace adsegment::evaluation {

struct AdLiftQuery {
  std::array<int, 2> policies{};
  // kNoFold selects all folds.
  Index fold = kNoFold;
};

// Indexed by the position in `AdLiftQuery::policies`, then by ad. Only `incremental_clicks` and
// `baseline_clicks` are set.
using StratifiedAdLifts = partition::ElementwiseSum<partition::ElementwiseSum<LiftSums>>;

// `log` must have baselines, whose ads index the result. `score_fold(fold)` returns that fold's
// choices.
StratifiedAdLifts sum_stratified_ad_lifts(const FoldedEvents& log, const FoldLabels& labels,
                                          const std::function<FoldScore(Index)>& score_fold,
                                          const AdLiftQuery& query, const Context& context);

}  // namespace adsegment::evaluation
