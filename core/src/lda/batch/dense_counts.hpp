#pragma once

#include <vector>

#include "lda/topics.hpp"

namespace adsegment::lda::batch {

// The token-by-topic count matrix, lambda - eta. A count is its element of `unscaled_counts` times
// `scale`, so decaying all counts is O(1).
struct DenseCounts {
  Index topic_count = 0;
  Index width = 0;
  Buffer<float> unscaled_counts;
  double scale = 1;
  std::vector<double> totals;

  Index get_token_count() const { return std::ssize(unscaled_counts) / width; }
  // Multiplies the rows `tokens` of `unscaled_counts` by `factor`.
  void rescale(Block tokens, float factor);
};

// Throws InputError if the matrix would exceed `kMaxDenseCells` elements or the available memory.
DenseCounts to_dense(const Topics& topics, const Context& context);

// Omits counts at or below `threshold`, but keeps at least the largest count of each token flagged
// in `is_known`. Other tokens get no counts.
RaggedArray<TopicCount> to_sparse(const DenseCounts& counts, double threshold, const Mask& is_known,
                                  const Context& context);

}  // namespace adsegment::lda::batch
