#pragma once

#include <cstdint>
#include <vector>

#include "lda/gibbs/user_topics.hpp"
#include "lda/settings.hpp"

namespace adsegment::lda::gibbs {

// The offset of a user's topic list in `SamplerState::slots`, in units of `kSlotsPerChunk` slots.
using UserOffset = std::uint32_t;

// The topic assignment of every token occurrence. A word is a token that occurs in the sample;
// words are indexed by descending frequency. Users are activated incrementally in random order, and
// only active users are sampled. An occurrence that has not been sampled has the sentinel topic k.
struct SamplerState {
  std::vector<Code> token_by_word;
  // The user of each occurrence of each word, ascending, so a user's repeats are adjacent.
  RaggedArray<UserOffset> occurrences;
  // The topic of each occurrence, parallel to `occurrences.items`.
  Buffer<Topic> assignments;
  std::vector<UserOffset> user_offsets;
  Buffer<Slot> slots;
  std::vector<Index> topic_totals;
  // Fixed counts from a previous fit, added to those of `assignments`. Null if there is none.
  const Topics* previous_topics = nullptr;

  Index active_user_count = 0;
  // The number of tokens that have an active occurrence or are known to `previous_topics`.
  Index active_word_count = 0;
  // For each word, the length of the prefix of its occurrences that belongs to active users.
  std::vector<std::int32_t> active_occurrence_counts;

  std::span<const TopicCount> get_previous_counts(Index token) const {
    return previous_topics != nullptr ? previous_topics->by_token[token]
                                      : std::span<const TopicCount>();
  }
  double get_previous_total(Index topic) const {
    return previous_topics != nullptr ? previous_topics->totals[topic] : 0;
  }
  Topic get_unassigned_topic() const { return static_cast<Topic>(topic_totals.size()); }
  Slot* get_slots(UserOffset user) { return slots.data() + Index{user} * kSlotsPerChunk; }
  const Slot* get_slots(UserOffset user) const {
    return slots.data() + Index{user} * kSlotsPerChunk;
  }
};

// Returns the number of occurrences sampled for `document`, at most `kMaxUserTokens`.
Index count_occurrences(std::span<const audience::TokenCount> document, Weighting weighting);

// Builds the state for `users` and activates the first `initial_user_count`, assigning all tokens
// of each to one random topic.
SamplerState initialize_state(const audience::Corpus& corpus, const std::vector<Code>& users,
                              Index initial_user_count, const LdaSettings& settings,
                              const Context& context);

// Raises the active user count to `user_count`. Does nothing if that many are already active.
void activate_users(SamplerState& state, Index user_count, const Context& context);

}  // namespace adsegment::lda::gibbs
