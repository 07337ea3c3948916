// Restarts dead topics. Gibbs sampling moves one token at a time, so it cannot leave a state in
// which one topic is empty and another holds two interests. These functions read plain counts, and
// the sampler applies the result.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "adsegment/common/context.hpp"

namespace adsegment::lda::gibbs {

// The topic of every active token occurrence, grouped by word.
struct AssignmentCounts {
  // Word w has the active occurrences `word_offsets[w]` + [0, `active_counts[w]`).
  std::span<const Index> word_offsets;
  std::span<const std::int32_t> active_counts;
  // By occurrence. `users` are keys in [0, `max_user`], ascending within a word and in random
  // order with respect to content. A topic of `topic_totals.size()` or more is unassigned.
  std::span<const std::uint32_t> users;
  std::span<const std::uint16_t> topics;
  std::uint32_t max_user = 0;
  std::span<const Index> topic_totals;
  Index active_word_count = 0;
  double eta = 0;
};

// Moves `occurrences` from the topic `source` to the dead topic `target`.
struct TopicSplit {
  std::uint16_t source = 0;
  std::uint16_t target = 0;
  std::vector<Index> occurrences;
};

// Returns whether dead topics are restarted after a sweep that advances the completed fraction of
// the work from `previous_fraction` to `fraction`. Restarts end before sweeps are averaged.
bool is_restart_due(double previous_fraction, double fraction);

// Pairs dead topics with the topics whose users form two clusters, by descending gain in marginal
// likelihood. A topic whose split has no gain is left whole, so surplus topics stay empty.
std::vector<TopicSplit> find_topic_splits(const AssignmentCounts& counts, std::uint64_t key,
                                          const Context& context);

}  // namespace adsegment::lda::gibbs
