// Frequency caps: replays, curves and policies. docs/caps.md defines each column, and adsegment.hpp
// has the contract that all functions share.
#pragma once

#include "adsegment/capping/policy_options.hpp"
#include "adsegment/impression_log.hpp"
#include "adsegment/user_table.hpp"

namespace adsegment {

namespace capping {
struct Policy;
}

// A cap for every user and campaign. Infinity means no cap.
class CapPolicy : public Handle<capping::Policy> {
 public:
  using Handle::Handle;

  CapMethod get_method() const;
  // Returns the cap of a pair none of whose feature values occurred in the training data.
  double get_default_cap() const;
  // Returns one cap per campaign with its effect on the training log, in descending order of spend.
  Table get_campaigns() const;
  // Returns one row per feature combination in the training data. Columns: the features, cap,
  // pairs, rule.
  Table get_rules() const;
  // Returns the learners' cross-validated scores. Columns: stage, learner, metric, value.
  Table get_validation() const;
  Strings format_summary() const;
};

// Returns the impressions, clicks and profit that a log would have had under a cap.
// - `log`: must have every feature that `options.by` or `cap` uses.
// - `cap`: a non-negative integer or infinity; a table with the column "cap" and any of "user",
//   "campaign" and the features, in which unmatched pairs are uncapped; or a policy, whose counting
//   options must equal those that `options.counting` sets.
Table replay_cap(const ImpressionLog& log, double cap, const CapReplayOptions& options = {},
                 const Context& context = Context());
Table replay_cap(const ImpressionLog& log, const Frame& cap, const CapReplayOptions& options = {},
                 const Context& context = Context());
Table replay_cap(const ImpressionLog& log, const CapPolicy& cap,
                 const CapReplayOptions& options = {}, const Context& context = Context());

// Returns the result of replay_cap() for every cap that affects a log, and then for no cap.
// - `log`: must have every feature in `options.by`.
// - `counts`: the columns exposure (from 1), impressions and clicks, and optionally views, cost,
//   revenue, campaign and those in `options.by`. The result has no intervals, and the options
//   `split`, `counting`, `campaign_start` and `input.segments` do not apply.
Table frequency_curve(const ImpressionLog& log, const CapReplayOptions& options = {},
                      const Context& context = Context());
Table frequency_curve(const Frame& counts, const CapReplayOptions& options = {},
                      const Context& context = Context());

// Fits a policy.
// - `log`: must have clicks, unless the method is kNone.
// - `method`: the method and its learners.
CapPolicy fit_caps(const ImpressionLog& log, const CapFitOptions& options = {},
                   const CapMethodOptions& method = {}, const Context& context = Context());

// Returns the cap of each pair in a log. Columns: user, campaign, cap.
// - `policy`: if fitted with learners, requires the Learners service that fitted them.
// - `log`: must have the features of `policy`. `options.segments` supplies the feature "segment".
UserTable predict_caps(const CapPolicy& policy, const ImpressionLog& log,
                       const CapInputOptions& options = {}, const Context& context = Context());

// Fits each method on the impressions before `options.split`, and replays its caps on the rest.
// - `log`: if `options.split` is unset, the last third of the log's time range is replayed.
// - `comparison`: the methods, one per row of the result.
Table compare_caps(const ImpressionLog& log, const CapFitOptions& options = {},
                   const CapComparisonOptions& comparison = {}, const Context& context = Context());

// Returns the learners' training examples: one per click in `log`, and one per pair with no click.
// Columns: user, the features, clicked, views.
UserTable cap_examples(const ImpressionLog& log, const CapExampleOptions& options = {},
                       const Context& context = Context());

// Ranks features by descending Relief score. Columns: feature, relief.
// - `examples`: the result of cap_examples(), or any table with the column "clicked" and at least
//   two clicks.
Table rank_features(const Frame& examples, const FeatureRankingOptions& options = {},
                    const Context& context = Context());

}  // namespace adsegment
