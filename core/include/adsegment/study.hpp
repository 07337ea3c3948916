// Cross-validated evaluation of segments. adsegment.hpp has the contract that all functions share.
#pragma once

#include "adsegment/audience.hpp"
#include "adsegment/evaluation/options.hpp"
#include "adsegment/user_table.hpp"

namespace adsegment {

namespace evaluation {
struct CrossValidationResult;
}

// Segment metrics on held-out users. docs/studies.md defines each column.
class Study : public Handle<evaluation::CrossValidationResult> {
 public:
  using Handle::Handle;

  // Returns the held-out lift from targeting each ad's top segments. Columns: k, reach,
  // reach_observed, lift, lower, upper, recall.
  Table get_gains() const;
  // Returns the metrics of each ad's best segment. Columns: k, estimate, select_by, constraint,
  // metric, value, lower, upper, n_ads, n_undefined.
  Table get_summary() const;
  // Columns: k, fold, perplexity, token_entropy, segments_used, stability.
  Table get_fits() const;
  // Returns the smallest k within one standard error of the best lift at 20% reach.
  Index get_best_k() const;
  // Returns the dropped counts, as Audience::get_removed() does.
  Table get_removed() const;
  Strings format_summary() const;
};

// Estimates the click lift of LDA segments on held-out users.
// - `audience`: must have clicks, and at least `options.folds` users with events.
Study cross_validate(const Audience& audience, const CrossValidationOptions& options = {},
                     const Context& context = Context());

// Estimates the held-out click lift of externally defined segments.
// - `events`: the columns user, ad and clicks, and optionally impressions.
// - `segments`: the columns user and segment, with one label per user and at least two distinct
//   labels. The labels must not be derived from the clicks in `events`.
Study evaluate_segments(const Frame& events, const Frame& segments,
                        const SegmentEvaluationOptions& options = {},
                        const Context& context = Context());

// Returns each ad's best segment in `study`. Columns: ad, impressions, clicks, ctr, segment, lift,
// precision, recall, f, gain, gained_clicks.
Table study_ads(const Study& study, const StudyAdOptions& options = {},
                const Context& context = Context());

// Returns each user's fold and held-out segment in `study`. Columns: user, fold, segment.
UserTable study_users(const Study& study, const StudyUserOptions& options = {},
                      const Context& context = Context());

}  // namespace adsegment
