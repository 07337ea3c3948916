// Result tables and matrices computed from an LdaModel.
#pragma once

#include "lda/model.hpp"

namespace adsegment::lda {

// Returns each user's top `n` segments. Columns: user, segment, weight, known_tokens,
// unseen_tokens.
Table make_membership_table(const LdaModel& model, const audience::Corpus& corpus, Index n,
                            const Context& context);

// Returns the column-major `user_count` x k matrix of segment weights. The user ids of `corpus`
// must be integers from 1 to `user_count`. A user with no known token gets the prior mean.
Array<double> compute_membership_weights(const LdaModel& model, const audience::Corpus& corpus,
                                         Index user_count, const Context& context);

// Returns the most probable segment of each distinct token of each user, or 0 for a token unknown
// to `model`. Columns: user, token, count, segment.
Table make_token_segment_table(const LdaModel& model, const audience::Corpus& corpus,
                               const Context& context);

// Returns each segment's top `n` tokens by `ranking`. Columns: segment, size, token, probability,
// lift. Lift is the token's probability in the segment divided by its overall probability.
Table make_top_token_table(const LdaModel& model, Index n, TokenRanking ranking,
                           const Context& context);

// Returns the column-major k x token count matrix of P(token | topic).
Array<double> compute_topic_probabilities(const Topics& topics, const Context& context);

}  // namespace adsegment::lda
