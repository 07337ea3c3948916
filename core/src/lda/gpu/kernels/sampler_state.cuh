// The Gibbs sampler's state in device memory, as its kernels see it.
//
// A sweep has `round_count` rounds, and occurrence j, counted in the order of the users, belongs to
// round j % round_count. A round draws topics from frozen counts, with one thread for each
// occurrence, and then applies its moves.
#pragma once

#include "lda/gpu/backend.hpp"
#include "lda/gpu/kernels/platform.cuh"

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

// Each topic total is split over this many counters, to reduce contention between atomics.
constexpr uint32_t kShardCount = 32;
// The topic of an occurrence that has not been sampled yet.
constexpr uint32_t kNoTopic = 0xffff;

// A word with at most this many occurrences has no row in the word-topic matrix. Its counts are
// computed from its occurrences' topics. Most words are rare, so this saves most of the matrix.
constexpr uint32_t kMaxRareOccurrences = 8;
constexpr uint32_t kNoRow = 0xffffffff;

struct alignas(16) Word {
  // The word's range in `topics_by_word`. The active occurrences are a prefix of it.
  uint32_t start;
  uint32_t size;
  uint32_t active_count;
  uint32_t row;
};

// A user's topic counts are a list of slots that ends with a slot of 0. A slot is
// count << 16 | (topic + 1). A sparse list has only non-zero counts. A dense list has a slot for
// every topic, in order, so that threads can update it in parallel.
using SlotQuad = Quad<uint32_t>;
constexpr int32_t kSlotIncrement = 1 << 16;
// A list handle is the index of the list's first SlotQuad, with this bit set for a dense list.
constexpr uint32_t kDenseListFlag = 1U << 31;

constexpr uint32_t get_slot_topic(uint32_t slot) { return (slot & 0xffff) - 1; }
constexpr uint32_t get_slot_count(uint32_t slot) { return slot >> 16; }
constexpr bool uses_dense_list(uint32_t length, uint32_t topic_count) {
  return 2 * length >= topic_count;
}

struct alignas(4) Move {
  uint16_t previous_topic;
  uint16_t topic;
};

// The terms of the conditional distribution that depend only on the topic.
struct alignas(16) TopicFactors {
  // 1 / (total + active words * eta), and the same without one occurrence.
  float scale;
  float scale_without_self;
  float alpha;
  // alpha * scale
  float prior;
};

// PreviousCounts on the device. `offsets` is null if there are none.
struct PreviousCountsView {
  const int64_t* offsets;
  const IndexedValue* entries;
  // The running sum of the counts within each token.
  const float* cumulative;
  const double* topic_totals;
};

struct SamplerState {
  uint32_t topic_count;
  uint32_t round_count;

  // By position. Occurrence j is at position j % round_count * round_stride + j / round_count.
  uint32_t round_stride;
  uint32_t* list_handles;
  uint32_t* tokens;
  uint32_t* word_order_indices;
  Move* moves;

  // By user.
  uint32_t* user_list_handles;
  SlotQuad* lists;

  // By token.
  Word* words;
  uint16_t* topics_by_word;
  uint32_t* word_topic_counts;
  uint32_t* active_word_count;
  PreviousCountsView previous;

  // By topic. A total is the sum of its shards, modulo 2^32.
  uint32_t shard_stride;
  uint32_t* total_shards;
  const float* alpha;
  TopicFactors* factors;
  // The bits of the largest TopicFactors::prior. Consecutive rounds alternate between 2 elements.
  uint32_t* max_prior_bits;

  ADSEGMENT_DEVICE uint32_t get_position(uint32_t occurrence) const {
    return occurrence % round_count * round_stride + occurrence / round_count;
  }
  ADSEGMENT_DEVICE SlotQuad* get_list(uint32_t handle) const {
    return lists + (handle & ~kDenseListFlag);
  }
  ADSEGMENT_DEVICE uint32_t& get_slot(uint32_t handle, uint32_t index) const {
    return get_list(handle)[index / 4].values[index % 4];
  }
  ADSEGMENT_DEVICE uint32_t* get_row(uint32_t row) const {
    return word_topic_counts + uint64_t{row} * topic_count;
  }
  ADSEGMENT_DEVICE uint32_t sum_total(uint32_t topic) const {
    uint32_t total = 0;
    ADSEGMENT_UNROLL
    for (uint32_t shard = 0; shard < kShardCount; ++shard) {
      total += total_shards[shard * shard_stride + topic];
    }
    return total;
  }
};

// Reads one word's count in any topic, without the previous counts.
class WordCounts {
 public:
  ADSEGMENT_DEVICE WordCounts(const SamplerState& state, const Word& word)
      : row_(word.row == kNoRow ? nullptr : state.get_row(word.row)) {
    ADSEGMENT_UNROLL
    for (uint32_t i = 0; i < kMaxRareOccurrences; ++i) {
      const bool is_used = row_ == nullptr && i < word.active_count;
      rare_topics_[i] = is_used ? state.topics_by_word[word.start + i] : kNoTopic;
    }
  }

  ADSEGMENT_DEVICE uint32_t get_count(uint32_t topic) const {
    uint32_t count = 0;
    ADSEGMENT_UNROLL
    for (const uint32_t rare_topic : rare_topics_) count += rare_topic == topic ? 1 : 0;
    return row_ != nullptr ? row_[topic] : count;
  }

 private:
  const uint32_t* row_;
  uint32_t rare_topics_[kMaxRareOccurrences]{};
};

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
