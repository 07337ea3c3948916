// Collects the reach intervals that one method gives held-out users, and calibrates them.
//
// A threshold comes from training users, who also shaped the topics and the coefficients, so new
// users reach it less often. The other folds' held-out users measure that shortfall without any
// click, and each fold's intervals are corrected by it.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "evaluation/held_out.hpp"

namespace adsegment::targeting {

// The share of new users' impressions that each nominal reach selects.
class ReachCalibration {
 public:
  void add(evaluation::ReachInterval interval, double impressions);
  ReachCalibration& operator+=(const ReachCalibration& other);

  // Returns the observed reach at each of kBinCount + 1 evenly spaced nominal reaches from 0 to 1.
  std::vector<double> compute_curve() const;
  // Returns the nominal reach that selects a share `reach`.
  double find_nominal_reach(double reach) const;

  static constexpr int kBinCount = 200;

 private:
  // First differences of the impressions per bin.
  std::array<double, kBinCount + 2> differences_{};
};

class HeldOutRanking {
 public:
  // Maps an index into `log.viewers.items` to that viewer's interval.
  using GetInterval = std::function<evaluation::ReachInterval(Index)>;

  // `log` must outlive the ranking.
  HeldOutRanking(const evaluation::FoldedEvents& log, const Context& context);

  // Stores the intervals of the viewers of `ad` under the model that holds out `fold`. Calls for
  // different ads may be concurrent.
  void set_intervals(Index ad, Index fold, const GetInterval& get_interval);
  // Calls set_intervals() for every ad, with the arguments of ViewerScores.
  void rank_by_scores(Index fold, std::span<const float> scores, double tie_tolerance,
                      const Context& context);

  // These require the intervals of every ad and fold.
  evaluation::HeldOutResult evaluate(int contribution_policy, const Context& context) const;
  double find_nominal_reach(double reach, const Context& context) const;

 private:
  std::vector<ReachCalibration> calibrate_folds(const Context& context) const;

  const evaluation::FoldedEvents* log_;
  // Parallel to `log_->viewers.items`.
  Buffer<evaluation::ReachInterval> intervals_;
  // By ad: the intervals of the viewers of kComparisonFold under the previous fold's model.
  MutableRaggedArray<evaluation::SegmentChoice> comparison_choices_;
};

}  // namespace adsegment::targeting
