// Draws one occurrence's topic in proportion to
//   (user's count + alpha) * (word's count + eta) / (topic's total + words * eta),
// with the occurrence itself removed from all three counts.
//
// The masses of the current topic and of the user's other topics are computed exactly. The rest,
// prior * (word's count + eta), is drawn by rejection under the largest prior, which needs no
// table.
#pragma once

#include "common/hash.hpp"
#include "lda/gpu/kernels/sampler_state.cuh"

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

// A 64-bit linear congruential generator with a hashed seed. Only its high bits are used.
class RandomStream {
 public:
  ADSEGMENT_DEVICE RandomStream(uint64_t key, uint32_t index)
      : state_(mix_bits(key + index * kGoldenRatio)) {}

  // In [0, 1).
  ADSEGMENT_DEVICE float draw_uniform() { return static_cast<float>(draw_bits() >> 8) * 0x1p-24F; }
  ADSEGMENT_DEVICE uint32_t draw_below(uint32_t count) {
    return static_cast<uint32_t>(uint64_t{draw_bits()} * count >> 32);
  }

 private:
  ADSEGMENT_DEVICE uint32_t draw_bits() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<uint32_t>(state_ >> 32);
  }

  uint64_t state_;
};

// Weighted reservoir sampling: selects a topic in proportion to its mass, in one pass.
struct Reservoir {
  float mass = 0;
  uint32_t topic = 0;

  ADSEGMENT_DEVICE void add(uint32_t candidate, float candidate_mass, RandomStream& random) {
    mass += candidate_mass;
    if (random.draw_uniform() * mass < candidate_mass) topic = candidate;
  }
};

// One token's previous counts. With kHasPrevious = false there are none, and they cost nothing.
template <bool kHasPrevious>
class PreviousRow {
 public:
  ADSEGMENT_DEVICE PreviousRow(const PreviousCountsView& previous, uint32_t token) {
    if constexpr (kHasPrevious) {
      entries_ = previous.entries + previous.offsets[token];
      cumulative_ = previous.cumulative + previous.offsets[token];
      size_ = static_cast<uint32_t>(previous.offsets[token + 1] - previous.offsets[token]);
    }
  }

  ADSEGMENT_DEVICE float get_sum() const { return size_ > 0 ? cumulative_[size_ - 1] : 0; }

  ADSEGMENT_DEVICE float get_count(uint32_t topic) const {
    if (size_ == 0) return 0;
    const auto target = static_cast<int32_t>(topic);
    const IndexedValue entry =
        entries_[find_first([&](uint32_t i) { return entries_[i].index >= target; })];
    return entry.index == target ? entry.value : 0;
  }

  // The row must not be empty.
  ADSEGMENT_DEVICE uint32_t draw_topic(RandomStream& random) const {
    const float point = random.draw_uniform() * get_sum();
    return entries_[find_first([&](uint32_t i) { return cumulative_[i] > point; })].index;
  }

 private:
  // Binary search. Returns the last index if `predicate` holds for none.
  template <class Predicate>
  ADSEGMENT_DEVICE uint32_t find_first(const Predicate& predicate) const {
    uint32_t low = 0;
    for (uint32_t high = size_ - 1; low < high;) {
      const uint32_t middle = (low + high) / 2;
      if (predicate(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  const IndexedValue* entries_ = nullptr;
  const float* cumulative_ = nullptr;
  uint32_t size_ = 0;
};

template <bool kHasPrevious>
class TopicDraw {
 public:
  ADSEGMENT_DEVICE TopicDraw(const SamplerState& state, uint32_t position, float eta, uint64_t key)
      : state_(&state),
        word_(state.words[state.tokens[position]]),
        counts_(state, word_),
        previous_(state.previous, state.tokens[position]),
        random_(key, position),
        current_topic_(state.moves[position].topic),
        eta_(eta) {
    scan_user_topics(state.get_list(state.list_handles[position]));
  }

  ADSEGMENT_DEVICE uint32_t draw_topic(float max_prior) {
    const uint32_t topic_count = state_->topic_count;
    const float user_end = current_mass_ + user_.mass;
    const float word_end = user_end + static_cast<float>(word_.active_count) * max_prior;
    const float previous_end = word_end + previous_.get_sum() * max_prior;
    const float end = previous_end + static_cast<float>(topic_count) * eta_ * max_prior;
    // After this many rejections, a scan of all topics is expected to be faster.
    for (uint32_t attempts = 4 + topic_count / 16; attempts > 0; --attempts) {
      const float point = random_.draw_uniform() * end;
      if (point < current_mass_) return current_topic_;
      if (point < user_end) return user_.topic;
      uint32_t topic = 0;
      if (point < word_end) {
        topic = state_->topics_by_word[word_.start + random_.draw_below(word_.active_count)];
      } else if (kHasPrevious && point < previous_end) {
        topic = previous_.draw_topic(random_);
      } else {
        topic = random_.draw_below(topic_count);
      }
      if (topic == kNoTopic || topic == current_topic_) continue;
      if (random_.draw_uniform() * max_prior < state_->factors[topic].prior) return topic;
    }
    return draw_by_scan();
  }

 private:
  ADSEGMENT_DEVICE float get_word_count(uint32_t topic, uint32_t removed_count) const {
    const auto count = static_cast<float>(counts_.get_count(topic) - removed_count);
    return kHasPrevious ? count + previous_.get_count(topic) : count;
  }

  ADSEGMENT_DEVICE void scan_user_topics(const SlotQuad* list) {
    uint32_t current_count = 0;
    for (;; ++list) {
      const SlotQuad quad = *list;
      // The masses are computed first, so that their loads overlap.
      float masses[4];
      ADSEGMENT_UNROLL
      for (int i = 0; i < 4; ++i) {
        const uint32_t topic = get_slot_topic(quad.values[i]);
        const uint32_t count = get_slot_count(quad.values[i]);
        if (topic == current_topic_) current_count = count;
        masses[i] = count == 0 || topic == current_topic_
                        ? 0
                        : static_cast<float>(count) * (get_word_count(topic, 0) + eta_) *
                              state_->factors[topic].scale;
      }
      ADSEGMENT_UNROLL
      for (int i = 0; i < 4; ++i) user_.add(get_slot_topic(quad.values[i]), masses[i], random_);
      if (quad.values[3] == 0) break;
    }
    if (current_topic_ == kNoTopic) return;
    const TopicFactors factors = state_->factors[current_topic_];
    current_mass_ = (static_cast<float>(current_count - 1) + factors.alpha) *
                    (get_word_count(current_topic_, 1) + eta_) * factors.scale_without_self;
  }

  ADSEGMENT_DEVICE uint32_t draw_by_scan() {
    Reservoir all = user_;
    all.add(current_topic_, current_mass_, random_);
    for (uint32_t topic = 0; topic < state_->topic_count; ++topic) {
      const float mass = state_->factors[topic].prior * (get_word_count(topic, 0) + eta_);
      all.add(topic, topic == current_topic_ ? 0 : mass, random_);
    }
    return all.topic;
  }

  const SamplerState* state_;
  Word word_;
  WordCounts counts_;
  PreviousRow<kHasPrevious> previous_;
  RandomStream random_;
  uint32_t current_topic_;
  float eta_;
  float current_mass_ = 0;
  // The user's other topics, without their alpha.
  Reservoir user_;
};

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
