// The estimator of lift.hpp, applied within each ad, stratum and fold to four measures: clicks,
// cost, and the clicks of each half of the period.
//
// The change in CPM is the lift of cost, and the change in CPC is (1 + that) / (1 + the lift of
// clicks) - 1. Both intervals come from the delta method on the log scale.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>

#include "evaluation/lift_accumulator.hpp"

namespace adsegment::evaluation {

enum Measure : std::uint8_t {
  kClickMeasure,
  kCostMeasure,
  kFirstHalfMeasure,
  kSecondHalfMeasure,
  kMeasureCount
};

// One policy's sums of one measure over held-out users, in the notation of lift.hpp.
struct MeasureSums {
  // The sums of O and of D.
  double selected = 0;
  double incremental = 0;
  double sum_dd = 0;
  double sum_do = 0;
  double sum_oo = 0;

  LiftSums to_lift_sums() const { return {0, selected, incremental, selected - incremental}; }
  // Returns `moments` with the sums of products replaced by those of this measure.
  UserMoments replace_products(UserMoments moments) const {
    return {sum_dd, sum_do, sum_oo, moments.disagreement, moments.weight_variation};
  }
};

struct PolicyDetailSums {
  std::array<MeasureSums, kMeasureCount> measures;
  // Sums over users of a click term times a cost term, in the order dd, do, od, oo.
  std::array<double, 4> cross_products{};
};

struct DetailSums {
  std::array<PolicyDetailSums, kPolicyCount> by_policy;

  DetailSums& operator+=(const DetailSums& other);
};

// Returns the sums of the users of `pass.fold`. `pass.log` must have baselines. Writes the users'
// cost contributions to `pass.users` and, for a log with strata, replaces their click
// contributions.
DetailSums compute_detail_sums(const UserMomentPass& pass, const Context& context);

// Adds the within-stratum sums of D and O - D of the users of `pass.fold` under `policy` to
// `by_ad`, which is indexed by the ads of the baselines.
void add_stratified_ad_lifts(const UserMomentPass& pass, int policy, std::span<LiftSums> by_ad);

// Changes among the selected users, relative to all users of the same ad and stratum.
struct DetailGains {
  stats::Estimate cpm_change;
  stats::Estimate cpc_change;
  stats::Estimate first_half_lift;
  stats::Estimate second_half_lift;

  static constexpr std::tuple kStoredMembers{&DetailGains::cpm_change, &DetailGains::cpc_change,
                                             &DetailGains::first_half_lift,
                                             &DetailGains::second_half_lift};
};

// `moments` supplies the disagreement between folds. A measure that the log lacks is missing.
DetailGains estimate_detail_gains(const PolicyDetailSums& sums, const UserMoments& moments,
                                  Index fold_count);

}  // namespace adsegment::evaluation
