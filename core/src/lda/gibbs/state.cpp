#include "lda/gibbs/state.hpp"

#include <algorithm>
#include <cmath>

#include "adsegment/common/interrupt.hpp"
#include "adsegment/common/limits.hpp"
#include "common/format.hpp"
#include "common/memory.hpp"
#include "common/prefetch.hpp"
#include "common/ragged_builders.hpp"
#include "common/random.hpp"

namespace adsegment::lda::gibbs {
namespace {

// Covers an occurrence's user offset, its assignment, and its assignments in the averaged sweeps.
constexpr Index kBytesPerOccurrence = 12;

double count_unthinned_occurrences(std::span<const audience::TokenCount> document,
                                   Weighting weighting) {
  if (weighting == Weighting::kBinary) return static_cast<double>(std::ssize(document));
  double total = 0;
  for (const audience::TokenCount entry : document) total += std::ceil(entry.count);
  return total;
}

// Calls `visit(token)` for each occurrence in `document`. A document longer than `kMaxUserTokens`
// is thinned by systematic sampling.
template <class Visit>
void for_each_occurrence(std::span<const audience::TokenCount> document, Weighting weighting,
                         const Visit& visit) {
  if (weighting == Weighting::kBinary && std::ssize(document) <= kMaxUserTokens) {
    for (const audience::TokenCount entry : document) visit(entry.token);
    return;
  }
  const double keep_fraction =
      std::min(1.0, kMaxUserTokens / count_unthinned_occurrences(document, weighting));
  double cumulative_count = 0;
  Index visited_count = 0;
  for (const audience::TokenCount entry : document) {
    cumulative_count += std::ceil(get_token_weight(entry, weighting));
    for (const Index target_count = std::llrint(cumulative_count * keep_fraction);
         visited_count < target_count; ++visited_count) {
      visit(entry.token);
    }
  }
}

// Returns the document of `users[i]`. Prefetches a later document, because `users` is shuffled.
std::span<const audience::TokenCount> get_document_with_prefetch(const audience::Corpus& corpus,
                                                                 const std::vector<Code>& users,
                                                                 Index i) {
  prefetch_upcoming_groups(corpus.documents, users, i);
  return corpus.documents[users[i]];
}

// Indexes the tokens of `users` by descending frequency and fills `state.token_by_word`. Returns
// each token's word index, or `kNoCode` for an unused token.
std::vector<Code> index_words(SamplerState& state, const audience::Corpus& corpus,
                              const std::vector<Code>& users, Weighting weighting,
                              const Context& context) {
  std::vector<Index> frequency(corpus.vocabulary.tokens.size());
  PerWorker<std::vector<std::int32_t>> worker_frequencies(
      context, [&] { return std::vector<std::int32_t>(frequency.size()); });
  const Blocks blocks = make_even_blocks(std::ssize(users), 16'384);
  run_tasks(context, std::ssize(blocks), [&](Index task, int worker) {
    std::vector<std::int32_t>& partial = worker_frequencies[worker];
    for (Index i = blocks[task].begin; i < blocks[task].end; ++i) {
      for_each_occurrence(get_document_with_prefetch(corpus, users, i), weighting,
                          [&](Code token) { ++partial[token]; });
    }
  });
  worker_frequencies.for_each_value([&](const std::vector<std::int32_t>& partial) {
    std::transform(partial.begin(), partial.end(), frequency.begin(), frequency.begin(),
                   std::plus<>());
  });
  const Index max_frequency = *std::max_element(frequency.begin(), frequency.end());
  std::vector<Code> next_word(max_frequency + 2);
  for (const Index count : frequency) ++next_word[max_frequency - count + 1];
  std::partial_sum(next_word.begin(), next_word.end(), next_word.begin());
  state.token_by_word.resize(next_word[max_frequency]);
  std::vector<Code> word_by_token(frequency.size(), kNoCode);
  for (Code token = 0; token < std::ssize(frequency); ++token) {
    if (frequency[token] == 0) continue;
    word_by_token[token] = next_word[max_frequency - frequency[token]]++;
    state.token_by_word[word_by_token[token]] = token;
  }
  return word_by_token;
}

}  // namespace

Index count_occurrences(std::span<const audience::TokenCount> document, Weighting weighting) {
  return static_cast<Index>(
      std::min<double>(count_unthinned_occurrences(document, weighting), kMaxUserTokens));
}

SamplerState initialize_state(const audience::Corpus& corpus, const std::vector<Code>& users,
                              Index initial_user_count, const LdaSettings& settings,
                              const Context& context) {
  const Weighting weighting = settings.weighting;
  SamplerState state;
  state.topic_totals.resize(settings.k);
  std::vector<Slot> initial_slots;
  Index chunk_count = 0;
  Index occurrence_count = 0;
  RandomStream random(salt_seed(settings.seed, Salt::kFirstTopic));
  for (const Code user : make_interruptible_range(users)) {
    const Index length = count_occurrences(corpus.documents[user], weighting);
    occurrence_count += length;
    Topic topic = state.get_unassigned_topic();
    if (std::ssize(state.user_offsets) < initial_user_count) {
      topic = static_cast<Topic>(random.draw_index(settings.k));
      state.topic_totals[topic] += length;
    }
    state.user_offsets.push_back(static_cast<UserOffset>(chunk_count));
    initial_slots.push_back(make_slot(topic, length));
    // Reserves an extra slot because a move fills the target slot before it frees the source slot.
    chunk_count += (std::min(length, settings.k) + 1) / kSlotsPerChunk + 1;
  }
  require_memory(occurrence_count, kBytesPerOccurrence,
                 "Sampling " + format_count(occurrence_count, "token"), "Lower `max_users`.");
  state.slots.resize(chunk_count * kSlotsPerChunk);
  for_each_index(context, make_even_blocks(std::ssize(users)), [&](Index i) {
    Slot* slots = state.get_slots(state.user_offsets[i]);
    std::fill(slots,
              state.get_slots(i + 1 < std::ssize(users) ? state.user_offsets[i + 1] : chunk_count),
              0);
    *slots = initial_slots[i];
  });

  const std::vector<Code> word_by_token = index_words(state, corpus, users, weighting, context);
  state.occurrences = group_items<UserOffset>(
      context, std::ssize(users), std::ssize(state.token_by_word), [&](Index i, const auto& emit) {
        for_each_occurrence(get_document_with_prefetch(corpus, users, i), weighting,
                            [&](Code token) { emit(word_by_token[token], state.user_offsets[i]); });
      });
  state.active_occurrence_counts.resize(state.token_by_word.size());
  activate_users(state, initial_user_count, context);
  state.assignments.resize(state.occurrences.items.size());
  for_each_index(context, state.occurrences.make_blocks(), [&](Index word) {
    const std::span<const UserOffset> user_offsets = state.occurrences[word];
    Topic* const topics = &state.assignments[state.occurrences.offsets[word]];
    for (Index i = 0; i < state.active_occurrence_counts[word]; ++i)
      topics[i] = get_slot_topic(*state.get_slots(user_offsets[i]));
    std::fill(topics + state.active_occurrence_counts[word], topics + std::ssize(user_offsets),
              state.get_unassigned_topic());
  });
  return state;
}

void activate_users(SamplerState& state, Index user_count, const Context& context) {
  if (user_count <= state.active_user_count) return;
  state.active_user_count = user_count;
  const UserOffset last_offset = state.user_offsets[user_count - 1];
  state.active_word_count =
      sum_blocks(context, state.occurrences.make_blocks(), [&](Block block, int) {
        Index word_count = 0;
        for (Index word = block.begin; word < block.end; ++word) {
          const std::span<const UserOffset> occurrences = state.occurrences[word];
          std::int32_t& count = state.active_occurrence_counts[word];
          while (count < std::ssize(occurrences) && occurrences[count] <= last_offset) ++count;
          word_count +=
              count > 0 && state.get_previous_counts(state.token_by_word[word]).empty() ? 1 : 0;
        }
        return word_count;
      });
  if (state.previous_topics != nullptr)
    state.active_word_count += state.previous_topics->known_token_count;
}

}  // namespace adsegment::lda::gibbs
