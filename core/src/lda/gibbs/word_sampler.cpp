#include "lda/gibbs/word_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/prefetch.hpp"
#include "common/sequence.hpp"

namespace adsegment::lda::gibbs {
namespace {

constexpr Index kOccurrencePrefetchDistance = 48;
// One rejection sampling attempt costs about as much as scanning this many topics.
constexpr Index kTopicsPerAttempt = 8;
constexpr Index kWordPrefetchDistance = 2;
// A word is split into at least this many batches, which limits the staleness of its counts.
constexpr Index kMinBatchesPerWord = 4;
constexpr Index kMinBatchSize = 3;
constexpr Index kMaxBatchSize = 64;

void prefetch_occurrences(const SamplerState& state, Index word) {
  prefetch_cache_line(state.occurrences[word].data());
  prefetch_cache_line(&state.assignments[state.occurrences.offsets[word]]);
}

// Prefetches the topic lists of the first users of `word`, which get_slots_with_prefetch() does not
// cover.
void prefetch_first_user_slots(const SamplerState& state, Index word) {
  const UserOffset* users = state.occurrences[word].data();
  for (Index i = 0;
       i < std::min<Index>(state.active_occurrence_counts[word], kOccurrencePrefetchDistance); ++i)
    prefetch_cache_line(state.get_slots(users[i]));
}

}  // namespace

WordSampler::WordSampler(SamplerState& state, const Priors& priors)
    : state_(&state),
      priors_(&priors),
      unassigned_topic_(state.get_unassigned_topic()),
      topic_states_(unassigned_topic_ + 1, {0, std::numeric_limits<double>::infinity(), 0, 0}),
      initial_denominators_(unassigned_topic_),
      factors_(topic_states_.size()),
      word_topics_(topic_states_.size() + 1),
      is_word_topic_(topic_states_.size()),
      scratch_counts_(topic_states_.size()),
      scratch_slots_(topic_states_.size() + kSlotsPerChunk),
      total_deltas_(unassigned_topic_) {}

void WordSampler::reset_topic_states() {
  eta_ = priors_->eta;
  const double eta_sum = eta_ * static_cast<double>(state_->active_word_count);
  double mass = 0;
  double max_scaled_alpha = 0;
  for (Index topic = 0; topic < unassigned_topic_; ++topic) {
    const double denominator = static_cast<double>(state_->topic_totals[topic]) +
                               state_->get_previous_total(topic) + eta_sum;
    const double alpha = priors_->alpha[topic];
    const double scale = 1 / denominator;
    topic_states_[topic] = {0, denominator, alpha, alpha * scale};
    initial_denominators_[topic] = denominator;
    factors_[topic] = static_cast<float>(eta_ * scale);
    mass += alpha * scale;
    max_scaled_alpha = std::max(max_scaled_alpha, alpha * scale);
  }
  prior_mass_ = mass;
  scaled_alpha_bound_ = max_scaled_alpha;
}

void WordSampler::begin_word(Index word, std::span<const Topic> topics) {
  Index word_topic_count = 0;
  Topic* const word_topics = word_topics_.data();
  TopicState* const topic_states = topic_states_.data();
  std::int32_t* const counts = scratch_counts_.data();
  for (const Topic topic : topics) {
    word_topics[word_topic_count] = topic;
    word_topic_count += counts[topic]++ == 0 ? 1 : 0;
  }
  for (const auto [topic, count] : state_->get_previous_counts(state_->token_by_word[word])) {
    word_topics[word_topic_count] = static_cast<Topic>(topic);
    word_topic_count += counts[topic] == 0 ? 1 : 0;
    topic_states[topic].word_count = count;
  }
  double mass = 0;
  for (Index i = 0; i < word_topic_count; ++i) {
    TopicState& topic_state = topic_states[word_topics[i]];
    topic_state.word_count += std::exchange(counts[word_topics[i]], 0);
    is_word_topic_[word_topics[i]] = 1;
    factors_[word_topics[i]] =
        static_cast<float>((topic_state.word_count + eta_) / topic_state.denominator);
    mass += topic_state.scaled_alpha * topic_state.word_count;
  }
  word_topic_count_ = word_topic_count;
  word_mass_ = mass;
}

void WordSampler::end_word() {
  for (const Topic topic : std::span<const Topic>(word_topics_.data(), word_topic_count_)) {
    const double count = std::exchange(topic_states_[topic].word_count, 0);
    if (topic != unassigned_topic_) word_count_histogram_.add(static_cast<Index>(count));
    is_word_topic_[topic] = 0;
    factors_[topic] = static_cast<float>(eta_ / topic_states_[topic].denominator);
  }
}

inline void WordSampler::update_topic_count(Topic topic, double delta) {
  const TopicState previous = topic_states_[topic];
  const double word_count = previous.word_count + delta;
  const double scale = 1 / (previous.denominator + delta);
  const double scaled_alpha = previous.alpha * scale;
  topic_states_[topic] = {word_count, previous.denominator + delta, previous.alpha, scaled_alpha};
  factors_[topic] = static_cast<float>((word_count + eta_) * scale);
  word_mass_ += scaled_alpha * word_count - previous.scaled_alpha * previous.word_count;
  prior_mass_ += scaled_alpha - previous.scaled_alpha;
  scaled_alpha_bound_ = std::max(scaled_alpha_bound_, scaled_alpha);
}

inline WordSampler::BucketDraw WordSampler::draw_bucket(const Slot* slots, Topic old_topic,
                                                        double uniform) const {
  Int4 old_topic_counts{};
  Float4 sums{};
  for (;; slots += kSlotsPerChunk) {
    for (const Slot* group : {slots, slots + 4}) {
      const SlotVector slot_vector(group);
      const Float4 factors = {
          factors_[get_slot_topic(group[0])], factors_[get_slot_topic(group[1])],
          factors_[get_slot_topic(group[2])], factors_[get_slot_topic(group[3])]};
      const Int4 is_old_topic = slot_vector.topics == old_topic;
      old_topic_counts += slot_vector.counts & is_old_topic;
      sums += __builtin_convertvector(slot_vector.counts & ~is_old_topic, Float4) * factors;
    }
    if (slots[kSlotsPerChunk - 1] == 0) break;
  }
  const TopicState& topic_state = topic_states_[old_topic];
  const double stay_mass = ((sum_lanes(old_topic_counts) - 1) + topic_state.alpha) *
                           ((topic_state.word_count - 1) + eta_) / (topic_state.denominator - 1);
  const double user_mass = sum_lanes(sums);
  const double move_mass = user_mass + ((word_mass_ + eta_ * prior_mass_) -
                                        topic_state.scaled_alpha * (topic_state.word_count + eta_));
  return {uniform * (move_mass + stay_mass), user_mass, move_mass};
}

// In this and the following draws, mass left over by rounding is assigned to `old_topic`.
inline Topic WordSampler::draw_from_user_bucket(const Slot* slots, Topic old_topic,
                                                float point) const {
  for (;; slots += kSlotsPerChunk) {
    int passed_count = 0;
    for (int i = 0; i < kSlotsPerChunk; ++i) {
      const Topic topic = get_slot_topic(slots[i]);
      point -=
          static_cast<float>(get_slot_count(slots[i]) & -static_cast<int>(topic != old_topic)) *
          factors_[topic];
      passed_count += point >= 0 ? 1 : 0;
    }
    if (passed_count < kSlotsPerChunk) return get_slot_topic(slots[passed_count]);
    if (slots[kSlotsPerChunk - 1] == 0) return old_topic;
  }
}

inline bool WordSampler::is_proposal_accepted(Topic topic, Topic old_topic,
                                              std::uint64_t bits) const {
  const double uniform = static_cast<int>(bits & 0xffffff) * 0x1p-24;
  return topic != old_topic && uniform * scaled_alpha_bound_ < topic_states_[topic].scaled_alpha;
}

// Tries rejection sampling until it has cost as much as a linear scan, then scans. Both are exact.
// Proposals come from the occurrences only, so rejection sampling is skipped if `previous_topics`
// adds counts.
Topic WordSampler::draw_from_word_bucket(Topic old_topic, double point) {
  for (Index attempts_left =
           state_->previous_topics == nullptr ? word_topic_count_ / kTopicsPerAttempt : 0;
       attempts_left > 0; --attempts_left) {
    const std::uint64_t bits = random_.draw_bits();
    const Topic topic = assignments_[reduce_to_range(bits, std::ssize(users_))];
    if (is_proposal_accepted(topic, old_topic, bits)) return topic;
  }
  for (const Topic topic : std::span<const Topic>(word_topics_.data(), word_topic_count_)) {
    point -= topic_states_[topic].scaled_alpha * topic_states_[topic].word_count *
             static_cast<int>(topic != old_topic);
    if (point < 0) return topic;
  }
  return old_topic;
}

Topic WordSampler::draw_from_prior_bucket(Topic old_topic, double point) {
  for (Index attempts_left = unassigned_topic_ / kTopicsPerAttempt; attempts_left > 0;
       --attempts_left) {
    const std::uint64_t bits = random_.draw_bits();
    const auto topic = static_cast<Topic>(reduce_to_range(bits, unassigned_topic_));
    if (is_proposal_accepted(topic, old_topic, bits)) return topic;
  }
  for (Topic topic = 0; topic < unassigned_topic_; ++topic) {
    point -= topic_states_[topic].scaled_alpha * static_cast<int>(topic != old_topic);
    if (point < 0) return topic;
  }
  return old_topic;
}

// Requires `bucket_draw.user_end` <= `bucket_draw.point` < `bucket_draw.move_end`.
inline Topic WordSampler::draw_from_word_or_prior_bucket(Topic old_topic,
                                                         const BucketDraw& bucket_draw) {
  const double word_bucket_mass =
      word_mass_ - topic_states_[old_topic].scaled_alpha * topic_states_[old_topic].word_count;
  const double point = bucket_draw.point - bucket_draw.user_end;
  return point < word_bucket_mass
             ? draw_from_word_bucket(old_topic, point)
             : draw_from_prior_bucket(old_topic, (point - word_bucket_mass) / eta_);
}

inline void WordSampler::move_occurrence(Index index, Topic topic) {
  const Topic old_topic = std::exchange(assignments_[index], topic);
  word_topics_[word_topic_count_] = topic;
  word_topic_count_ += 1 - std::exchange(is_word_topic_[topic], 1);
  update_topic_count(old_topic, -1);
  update_topic_count(topic, 1);
  moves_->push_back({users_[index], old_topic, topic});
}

// Moves occurrence `index` to `topic`, then resamples the same user's following repeats of the word
// sequentially, so that each is conditioned on the preceding moves. Returns the index of the last
// occurrence processed.
inline Index WordSampler::move_and_sample_repeats(Index index, Topic topic) {
  const Topic first_old_topic = assignments_[index];
  move_occurrence(index, topic);
  const auto is_repeated = [&] {
    return index + 1 < std::ssize(users_) && users_[index + 1] == users_[index];
  };
  if (!is_repeated()) return index;
  Slot* const slots = scratch_slots_.data();
  copy_slots(state_->get_slots(users_[index]), slots);
  move_token(slots, first_old_topic, topic);
  while (is_repeated()) {
    const Topic old_topic = assignments_[++index];
    const Topic new_topic = draw_topic(slots, old_topic);
    if (new_topic == old_topic) continue;
    move_occurrence(index, new_topic);
    move_token(slots, old_topic, new_topic);
  }
  return index;
}

inline Topic WordSampler::draw_topic(const Slot* slots, Topic old_topic) {
  const BucketDraw bucket_draw = draw_bucket(slots, old_topic, random_.draw_uniform());
  if (bucket_draw.point >= bucket_draw.move_end) return old_topic;
  return bucket_draw.point < bucket_draw.user_end
             ? draw_from_user_bucket(slots, old_topic, static_cast<float>(bucket_draw.point))
             : draw_from_word_or_prior_bucket(old_topic, bucket_draw);
}

inline const Slot* WordSampler::get_slots_with_prefetch(Index index) const {
  prefetch_cache_line(state_->get_slots(
      users_[std::min(index + kOccurrencePrefetchDistance, std::ssize(users_) - 1)]));
  return state_->get_slots(users_[index]);
}

// Samples `size` occurrences from `first` and returns the index of the next unsampled one. The
// bucket of a draw is unpredictable, so draws are classified without branches and processed by
// bucket, which allows instruction-level parallelism.
inline Index WordSampler::sample_batch(Index first, Index size) {
  BucketDraw bucket_draws[kMaxBatchSize];
  Topic new_topics[kMaxBatchSize];
  std::uint64_t move_mask = 0;
  std::uint64_t user_bucket_mask = 0;
  RandomStream random = random_;
  for (Index i = 0; i < size; ++i) {
    bucket_draws[i] = draw_bucket(get_slots_with_prefetch(first + i), assignments_[first + i],
                                  random.draw_uniform());
    move_mask |= static_cast<std::uint64_t>(bucket_draws[i].point < bucket_draws[i].move_end) << i;
    user_bucket_mask |= static_cast<std::uint64_t>(bucket_draws[i].point < bucket_draws[i].user_end)
                        << i;
  }
  random_ = random;
  for_each_set_bit(user_bucket_mask, [&](Index i) {
    new_topics[i] =
        draw_from_user_bucket(state_->get_slots(users_[first + i]), assignments_[first + i],
                              static_cast<float>(bucket_draws[i].point));
  });
  for_each_set_bit(move_mask & ~user_bucket_mask, [&](Index i) {
    new_topics[i] = draw_from_word_or_prior_bucket(assignments_[first + i], bucket_draws[i]);
  });
  Index last_sampled = first - 1;
  for_each_set_bit(move_mask, [&](Index i) {
    if (first + i > last_sampled && new_topics[i] != assignments_[first + i])
      last_sampled = move_and_sample_repeats(first + i, new_topics[i]);
  });
  return std::max(first + size, last_sampled + 1);
}

inline void WordSampler::sample_word(Index word) {
  users_ = state_->occurrences[word].first(state_->active_occurrence_counts[word]);
  assignments_ = state_->assignments.data() + state_->occurrences.offsets[word];
  begin_word(word, {assignments_, users_.size()});
  const Index batch_size = std::min(std::ssize(users_) / kMinBatchesPerWord, kMaxBatchSize);
  if (batch_size >= kMinBatchSize) {
    for (Index index = 0; index < std::ssize(users_);)
      index = sample_batch(index, std::min(batch_size, std::ssize(users_) - index));
  } else {
    for (Index index = 0; index < std::ssize(users_); ++index) {
      const Topic topic = draw_topic(get_slots_with_prefetch(index), assignments_[index]);
      if (topic != assignments_[index]) index = move_and_sample_repeats(index, topic);
    }
  }
  end_word();
}

void WordSampler::sample_words(std::span<const Code> words, RandomStream random,
                               std::vector<Move>& moves) {
  random_ = random;
  moves_ = &moves;
  dispatch_simd(simd_level_, [&] {
    reset_topic_states();
    for (Index i = 0; i < std::ssize(words); ++i) {
      prefetch_occurrences(*state_,
                           words[std::min(i + 3 * kWordPrefetchDistance, std::ssize(words) - 1)]);
      if (i + kWordPrefetchDistance < std::ssize(words))
        prefetch_first_user_slots(*state_, words[i + kWordPrefetchDistance]);
      sample_word(words[i]);
    }
    for (Index topic = 0; topic < unassigned_topic_; ++topic) {
      total_deltas_[topic] +=
          std::llrint(topic_states_[topic].denominator - initial_denominators_[topic]);
    }
  });
}

}  // namespace adsegment::lda::gibbs
