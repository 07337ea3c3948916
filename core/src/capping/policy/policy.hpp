#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "adsegment/capping/policy_options.hpp"
#include "capping/model/margin_model.hpp"
#include "capping/model/v1_profit_model.hpp"
#include "capping/policy/campaign_summary.hpp"
#include "capping/policy/training.hpp"
#include "capping/replay/replay.hpp"

namespace adsegment::capping {

inline bool has_profit_model(CapMethod method) {
  return method == CapMethod::kProfit || method == CapMethod::kCampaign;
}
inline bool has_learners(CapMethod method) {
  return method == CapMethod::kRegression || method == CapMethod::kTwoStage;
}

inline bool is_cap(double cap) { return cap >= 0 && cap == std::floor(cap); }

// The cap of each profile in the training data.
struct Rules {
  // One column per encoding.
  CodeColumns levels;
  Array<double> caps;
  Array<Index> pair_counts;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("levels", self.levels);
    visit("caps", self.caps);
    visit("pairs", self.pair_counts);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_length_range("caps", caps.size(), 1, kMaxRows);
    validator.check_elements("caps", caps, &is_cap, "a non-negative integer or infinity");
    validator.check_length("pairs", pair_counts.size(), caps.size(), "the rule count");
    // The upper bound keeps the sum of `pair_counts` from overflowing.
    validator.check_range("pairs", pair_counts, 1, std::numeric_limits<Index>::max() / caps.size());
    for (Index i = 0; i < std::ssize(levels); ++i)
      validator.check_length("levels." + std::to_string(i), levels[i].size(), caps.size(),
                             "the rule count");
  }
};

// Maps the features of a user-campaign pair to a cap.
struct Policy {
  static constexpr const char* kKind = "cap_policy";
  static constexpr const char* kExpected = "a policy from fit_caps";

  CapMethod method = CapMethod::kNone;
  CountingOptions counting;
  Index min_cap = kDefaultMinCap;
  Encodings encodings;
  // The cap for a pair whose levels are all unseen, and for every pair if `method` uses no
  // features.
  double default_cap = kNoCap;
  // If has_profit_model(), `margin_model` gives the caps of profiles that have no rule. A policy of
  // format version 1 has `v1_profit_model` instead.
  std::optional<MarginModel> margin_model;
  V1ProfitModel v1_profit_model;
  // The highest cap that the training log supports, or 0 if the method has no such limit.
  Index max_cap = 0;
  // The same for each level of the campaign's encoding. Empty if the campaign is not a feature.
  Array<Index> campaign_max_caps;
  // The classifier, if any, followed by the regressor.
  std::vector<Stage> stages;
  Scores validation_scores;
  Rules rules;
  Index click_count = 0;
  // False if the training log had an unviewed impression, or if that is unknown.
  bool are_all_viewed = false;
  CampaignSummary campaigns;
  // As in ReplayOptions.
  Strings notes;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("method", self.method);
    visit("counting", self.counting);
    visit("min_cap", self.min_cap);
    visit("encodings", self.encodings);
    visit("default_cap", self.default_cap);
    visit("profit", self.v1_profit_model);
    visit("stages", self.stages);
    visit("validation", self.validation_scores);
    visit("rules", self.rules);
    visit("clicks", self.click_count);
    visit.since(2, "margin_model", self.margin_model);
    visit.since(2, "max_cap", self.max_cap);
    visit.since(2, "campaign_max_caps", self.campaign_max_caps);
    visit.since(2, "are_all_viewed", self.are_all_viewed);
    visit.since(2, "campaigns", self.campaigns);
    visit.since(2, "notes", self.notes);
  }

  void validate_fields(const Validator& validator) const;
};

// Returns `views` rounded to the nearest integer, and at least `min_cap`.
double round_to_cap(double views, Index min_cap);

// Returns whether the features of `policy` are the campaign and at least one more.
bool refines_campaigns(const Policy& policy);

// Returns the caps that `policy` may give to each profile in `factors`.
std::vector<CapRange> get_cap_ranges(const Policy& policy, const Factors& factors,
                                     Index profile_count);

// Returns the cap of each profile in `factors`. The profiles must be sorted by their levels.
std::vector<double> predict_profile_caps(const Policy& policy, const Factors& factors,
                                         Index profile_count, const Context& context);

// Returns the cap of each pair in `log`.
Array<double> predict_caps(const Policy& policy, const ImpressionLog& log, const Context& context);

// Returns the columns user, campaign and cap, with one row per pair in `log`.
partition::UserTable make_cap_table(const Policy& policy, const PartitionedLog& log,
                                    const Context& context);

// Replays `log` under the caps of `policy`. Returns one sum per group of `by`.
KeyedSums<ReplaySum> replay_policy(const PartitionedLog& log, const Policy& policy,
                                   const ReplayOptions& options, const Breakdown& by,
                                   const Context& context);

// Throws if `policy` has host learners, which a model file cannot store.
void validate_serializable(const Policy& policy);

}  // namespace adsegment::capping
