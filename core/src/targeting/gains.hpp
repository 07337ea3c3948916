// Cross-validates each way of buying an audience, and the baselines.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>

#include "adsegment/targeting/options.hpp"
#include "evaluation/evaluation.hpp"
#include "lda/settings.hpp"
#include "targeting/features.hpp"

namespace adsegment::targeting {

// The methods, followed by the baselines.
enum Method : std::uint8_t {
  kSegmentMethod,
  kTieredMethod,
  kScoreMethod,
  kActivityBaseline,
  kPastCtrBaseline,
  kMethodCount
};
constexpr int kFirstBaseline = kActivityBaseline;
constexpr int kBaselineCount = kMethodCount - kFirstBaseline;

inline Strings get_method_names() {
  return {"segments", "tiered_segments", "scores", "activity", "past_ctr"};
}

// The held-out results of one method. All arrays are empty if it was not measured.
struct MethodGains {
  struct Gain {
    double reach_observed;
    stats::Estimate lift;
    double recall;

    static constexpr std::tuple kStoredMembers{&Gain::reach_observed, &Gain::lift, &Gain::recall};
  };
  // The method's benefit minus a baseline's, with an interval paired by user. See get_benefit().
  struct Advantage {
    stats::Estimate difference;

    static constexpr std::tuple kStoredMembers{&Advantage::difference};
  };

  // One element per element of kReachLevels. `details` is empty in format version 1.
  Array<Gain> gains;
  Array<evaluation::DetailGains> details;
  // By baseline, at the level nearest to the plan's reach. Empty for a baseline.
  Array<Advantage> advantages;

  // Returns the lift in CTR or the fall in CPC, so that more is better.
  stats::Estimate get_benefit(Objective objective, Index reach_index) const;
};

// Returns the index of the element of kReachLevels nearest to `reach`. Lift is measured only at
// those levels.
int find_nearest_reach_index(double reach);

struct PlanGains {
  std::array<MethodGains, kMethodCount> by_method;
  // The nominal reach at which lists, and scores, select the requested reach of new users.
  double nominal_list_reach = 0;
  double nominal_score_reach = 0;
};

struct GainOptions {
  lda::LdaSettings lda;
  Objective objective = Objective::kCtr;
  double reach = 0;
};

// Topics, scores, tiers and thresholds use only training users. `log` must index the events of
// `audience`, with the offsets of `options.objective`. `base_layout` is from build_base_layout().
PlanGains measure_gains(const audience::Audience& audience, const evaluation::FoldedEvents& log,
                        const FeatureLayout& base_layout, const GainOptions& options,
                        const Context& context);

}  // namespace adsegment::targeting
