// User segmentation by latent Dirichlet allocation. adsegment.hpp has the contract that all
// functions share.
#pragma once

#include "adsegment/audience.hpp"
#include "adsegment/lda/options.hpp"
#include "adsegment/user_table.hpp"

namespace adsegment {

namespace lda {
struct LdaModel;
}

// Segments, numbered from 1, and their token probabilities.
class LdaModel : public Handle<lda::LdaModel> {
 public:
  using Handle::Handle;

  Index get_k() const;
  LdaMethod get_method() const;
  Weighting get_weighting() const;
  Index get_iteration_count() const;
  // The user count and the distinct token count of the training data.
  Index get_user_count() const;
  Index get_token_count() const;
  // Returns the token count of each segment.
  Array<double> get_totals() const;
  // The Dirichlet priors on a user's segment weights and on a segment's token probabilities.
  Array<double> get_alpha() const;
  double get_eta() const;
  // Returns the exponential of the entropy of the segments' user counts.
  double get_effective_segment_count() const;
  Strings format_summary() const;
};

// Fits a model of `k` segments.
// - `x`: at least one user must have a token.
// - `k`: in kTopicCountRange.
LdaModel fit_lda(Users x, Index k, const LdaOptions& options = {},
                 const Context& context = Context());

// Returns a model that is trained further on new users and tokens.
// - `model`: supplies the method, the priors and the segment numbers.
// - `x`: must not be partitioned. Users that `model` was fitted on count twice.
LdaModel update_lda(const LdaModel& model, Users x, const LdaUpdateOptions& options = {},
                    const Context& context = Context());

// Returns each user's top segment. Columns: user, segment, weight, known_tokens, unseen_tokens.
// - `model`: any fitted or loaded model.
// - `x`: each user is assigned independently. A user with no known token is in segment 0.
UserTable assign_segments(const LdaModel& model, Users x, const AssignmentOptions& options = {},
                          const Context& context = Context());

// Returns each user's top `options.n` segments. The columns, `model` and `x` are as in
// assign_segments().
UserTable memberships(const LdaModel& model, Users x, const MembershipOptions& options = {},
                      const Context& context = Context());

// Returns the top tokens of each segment of `model`. Columns: segment, size, token,
// probability, lift.
Table segment_tokens(const LdaModel& model, const SegmentTokenOptions& options = {},
                     const Context& context = Context());

// Returns `model` with names for its segments. Tables of its segments then have the column name.
// - `names`: distinct, non-empty text, one for each of `options.segments`.
LdaModel rename_segments(const LdaModel& model, const Column& names,
                         const RenameOptions& options = {}, const Context& context = Context());

// Returns the probability of each token (a column) in each segment (a row) of `model`.
Matrix topic_matrix(const LdaModel& model, const Context& context = Context());

// Holds out a quarter of each user's distinct tokens, and returns their perplexity.
// - `model`: tokens outside its vocabulary are excluded, and a message reports their count.
// - `x`: should be users that `model` was not fitted on.
double perplexity(const LdaModel& model, Users x, const PerplexityOptions& options = {},
                  const Context& context = Context());

}  // namespace adsegment
