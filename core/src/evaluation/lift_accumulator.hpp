// Accumulates each policy's lift sums and moments over held-out users, for selection by segment or
// by score. lift.hpp defines the estimator.
#pragma once

#include <array>

#include "evaluation/choice.hpp"
#include "evaluation/lift.hpp"

namespace adsegment::evaluation {

using PolicyLiftSums = std::array<LiftSums, kPolicyCount>;

// Accumulates one ad's weighted held-out counts in one fold.
class AdLiftAccumulator {
 public:
  template <int kWidth>
  void add(const PolicyLanes<kWidth>& lanes, const Counts& held_out) {
    PolicyValues weights;
    lanes.store(weights.data());
    for (int policy = 0; policy < kPolicyCount; ++policy) {
      impressions_[policy] += weights[policy] * static_cast<double>(held_out.impressions);
      clicks_[policy] += weights[policy] * static_cast<double>(held_out.clicks);
    }
  }

  // Adds to `policy_sums`, and returns the share of the ad's impressions that each policy selects.
  PolicyValues finish(const AdFoldTotals& ad, PolicyLiftSums& policy_sums) const {
    PolicyValues mean_weights;
    for (int policy = 0; policy < kPolicyCount; ++policy) {
      const double selected_share = impressions_[policy] / ad.impressions;
      LiftSums sums{impressions_[policy], clicks_[policy]};
      if (ad.bias_divisor > 0) {
        sums.incremental_clicks = (clicks_[policy] - selected_share * ad.clicks) / ad.bias_divisor;
        sums.baseline_clicks = clicks_[policy] - sums.incremental_clicks;
      }
      policy_sums[policy] += sums;
      mean_weights[policy] = static_cast<float>(selected_share);
    }
    return mean_weights;
  }

 private:
  std::array<double, kPolicyCount> impressions_{};
  std::array<double, kPolicyCount> clicks_{};
};

struct PolicyMoments {
  std::array<UserMoments, kPolicyCount> by_policy;

  PolicyMoments& operator+=(const PolicyMoments& other) {
    for (int policy = 0; policy < kPolicyCount; ++policy)
      by_policy[policy] += other.by_policy[policy];
    return *this;
  }
};

// Each user's d and o (see lift.hpp) of one measure under one policy.
struct MeasureContributions {
  Buffer<float> incremental;
  Buffer<float> selected;

  void set(Index user, double d, double o) {
    incremental[user] = static_cast<float>(d);
    selected[user] = static_cast<float>(o);
  }
  // Returns each user's influence on the lift of `sums`, for paired tests.
  Array<float> compute_influence(const LiftSums& sums) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("gained", self.incremental);
    visit("bought", self.selected);
  }
};

struct UserContributions {
  int policy = kPrimaryReachIndex;
  MeasureContributions clicks;
  // Empty for a log without cost.
  MeasureContributions cost;

  UserContributions() = default;
  UserContributions(const FoldedEvents& log, int contribution_policy);
};

// This fold's users are also weighted by the previous fold's choices, to measure disagreement
// between folds.
constexpr Index kComparisonFold = 1;

// Inputs and outputs of the pass that computes the moments of one fold's users.
struct UserMomentPass {
  const FoldedEvents* log;
  Index fold;
  // Indexed by ad: the results of AdLiftAccumulator::finish().
  const PolicyValues* mean_weights;
  // One choice per ad and viewer in `fold`. `comparison_choices` is read only in kComparisonFold.
  SegmentChoices choices;
  SegmentChoices comparison_choices;
  // The output for the users of `fold`.
  UserContributions* users;

  // Returns, for each ad, the index in `choices` of the first viewer not before `user`. Users and
  // viewers are both sorted, so incrementing these cursors locates each later user's choices.
  std::vector<Index> find_choice_cursors(Code user) const;
  PolicyMoments compute_moments(const Context& context) const;
};

}  // namespace adsegment::evaluation
