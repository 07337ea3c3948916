#pragma once

#include <vector>

#include "lda/topics.hpp"

namespace adsegment::evaluation {

struct TopicMatching {
  // For each topic, the index of the matched topic in the reference model.
  std::vector<std::int32_t> reference_topics;
  double mean_similarity = 0;
};

// Matches `topics` one-to-one with `reference`, maximising the total cosine similarity between the
// square roots of their token counts. Both models must have the same vocabulary and k.
TopicMatching match_topics(const lda::Topics& topics, const lda::Topics& reference,
                           const Context& context);

// Returns the column assigned to each row in the maximum-weight assignment of `scores`, a row-major
// `size` x `size` matrix.
std::vector<std::int32_t> solve_linear_assignment(const std::vector<float>& scores, Index size,
                                                  const Context& context);

}  // namespace adsegment::evaluation
