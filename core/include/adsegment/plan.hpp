// Targeting plans. adsegment.hpp has the contract that all functions share.
#pragma once

#include "adsegment/lda.hpp"
#include "adsegment/targeting/options.hpp"

namespace adsegment {

namespace targeting {
struct Plan;
}

// Each ad's target segments and scoring model. docs/plans.md defines each column.
class TargetingPlan : public Handle<targeting::Plan> {
 public:
  using Handle::Handle;

  // Returns each ad's selected segments. Columns: ad, segment, rank, ctr, lower, upper, reach,
  // share, fraction, impressions, clicks, words.
  Table get_segments() const;
  // Returns each ad's selected tiers of segments. Columns: ad, segment, tier, rank, lift or
  // cpc_change, reach, share, fraction, impressions, clicks, words.
  Table get_tiered_segments() const;
  // Returns the held-out lift, with the best method first. Columns: method, followed by those of
  // Study::get_gains().
  Table get_gains() const;
  // Columns: ad, impressions, clicks, ctr, cost and cpc if known, min_score, tie_fraction.
  Table get_ads() const;
  Index get_k() const;
  double get_reach() const;
  Objective get_objective() const;
  // Returns "segments", "tiered_segments" or "scores".
  std::string get_best_method() const;
  // Returns the model that assigns users to the plan's segments.
  LdaModel get_model() const;
  Strings format_summary() const;
};

// Selects each ad's segments, fits its scoring model, and evaluates both on held-out users.
// - `audience`: must have clicks, and at least `options.folds` users with events.
// - `k`: the segment count, in kTopicCountRange.
TargetingPlan plan_targeting(const Audience& audience, Index k, const PlanOptions& options = {},
                             const Context& context = Context());

// Like the overload for an LdaModel, with the user's tier as a last column.
UserTable assign_segments(const TargetingPlan& plan, Users x, const AssignmentOptions& options = {},
                          const Context& context = Context());

// Like the overload for an LdaModel.
TargetingPlan rename_segments(const TargetingPlan& plan, const Column& names,
                              const RenameOptions& options = {},
                              const Context& context = Context());

// Returns each user's expected clicks on each ad: per impression or, for Objective::kCpc, per unit
// of cost. Columns: user, ad, score.
// - `plan`: must contain every ad in `options.ads`.
// - `behaviour`: should span the same duration as the plan's training data, because scores depend
//   on activity.
UserTable score_users(const TargetingPlan& plan, Users behaviour,
                      const ScoringOptions& options = {}, const Context& context = Context());

}  // namespace adsegment
