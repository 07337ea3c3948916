// Histograms of the sampler's counts, from which the host learns alpha and eta.
#pragma once

#include <cmath>
#include <vector>

#include "lda/gpu/kernels/device_array.cuh"
#include "lda/gpu/kernels/sampler_state.cuh"

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

// Counts below 32 have a bin each. Larger ones have 8 bins for each doubling.
constexpr uint32_t kExactBinCount = 32;
constexpr uint32_t kUserBinCount = kExactBinCount + 8 * (16 - 5);
constexpr uint32_t kWordBinCount = kExactBinCount + 8 * (32 - 5);

ADSEGMENT_DEVICE uint32_t get_bin(uint32_t count) {
  if (count < kExactBinCount) return count;
  const uint32_t exponent = floor_log2(count);
  return kExactBinCount + 8 * (exponent - 5) + (count >> (exponent - 3)) % 8;
}

inline int64_t get_bin_center(uint32_t bin) {
  if (bin < kExactBinCount) return bin;
  const int64_t width = int64_t{4} << (bin - kExactBinCount) / 8;
  return (8 + bin % 8) * width + width / 2;
}

// For each active user.
struct CountUserTopics {
  SamplerState state;
  uint32_t shard_count;
  // By shard, topic and bin.
  uint32_t* histograms;

  ADSEGMENT_DEVICE void operator()(uint32_t user) const {
    const uint32_t first_row = user % shard_count * state.topic_count;
    for (const SlotQuad* list = state.get_list(state.user_list_handles[user]);; ++list) {
      const SlotQuad quad = *list;
      for (const uint32_t slot : quad.values) {
        if (get_slot_count(slot) == 0) continue;
        const uint64_t row = first_row + get_slot_topic(slot);
        add_atomic(histograms + row * kUserBinCount + get_bin(get_slot_count(slot)), 1);
      }
      if (quad.values[3] == 0) break;
    }
  }
};

// For each active occurrence, so a cell with count n is added n times.
struct CountWordTopics {
  SamplerState state;
  // By shard and bin.
  uint32_t* histograms;

  ADSEGMENT_DEVICE void operator()(uint32_t occurrence) const {
    const uint32_t position = state.get_position(occurrence);
    const uint32_t topic = state.moves[position].topic;
    if (topic == kNoTopic) return;
    const uint32_t count = WordCounts(state, state.words[state.tokens[position]]).get_count(topic);
    const uint64_t shard = occurrence / 32 % kShardCount;
    add_atomic(histograms + shard * kWordBinCount + get_bin(count), 1);
  }
};

// For each topic: writes its total, and after the last one the number of active words.
struct CopyTotals {
  SamplerState state;
  uint32_t* totals;

  ADSEGMENT_DEVICE void operator()(uint32_t topic) const {
    totals[topic] = state.sum_total(topic);
    if (topic == 0) totals[state.topic_count] = *state.active_word_count;
  }
};

inline int64_t sum_shards(const uint32_t* first, uint32_t shard_count, int64_t stride) {
  int64_t sum = 0;
  for (uint32_t shard = 0; shard < shard_count; ++shard) sum += first[shard * stride];
  return sum;
}

inline std::vector<CountFrequencies> compute_user_histograms(const Device& device,
                                                             const SamplerState& state,
                                                             uint32_t active_user_count) {
  // With few topics, the atomics would contend for few addresses.
  const uint32_t shard_count = divide_up(256U, state.topic_count);
  const int64_t stride = int64_t{state.topic_count} * kUserBinCount;
  const auto histograms = make_zeroed_array<uint32_t>(device, shard_count * stride);
  Device::launch(active_user_count, CountUserTopics{state, shard_count, histograms.data()});
  const std::vector<uint32_t> bins = histograms.to_vector();
  std::vector<CountFrequencies> by_topic(state.topic_count);
  for (uint64_t topic = 0; topic < state.topic_count; ++topic) {
    for (uint32_t bin = 1; bin < kUserBinCount; ++bin) {
      const int64_t frequency = sum_shards(&bins[topic * kUserBinCount + bin], shard_count, stride);
      if (frequency > 0) by_topic[topic].push_back({get_bin_center(bin), frequency});
    }
  }
  return by_topic;
}

inline WordStatistics compute_word_histogram(const Device& device, const SamplerState& state,
                                             uint32_t active_occurrence_count) {
  constexpr int64_t kTotalsOffset = int64_t{kShardCount} * kWordBinCount;
  const auto output = make_zeroed_array<uint32_t>(device, kTotalsOffset + state.topic_count + 1);
  Device::launch(active_occurrence_count, CountWordTopics{state, output.data()});
  Device::launch(state.topic_count, CopyTotals{state, output.data() + kTotalsOffset});
  const std::vector<uint32_t> values = output.to_vector();
  WordStatistics statistics{{}, {values.begin() + kTotalsOffset, values.end() - 1}, values.back()};
  for (uint32_t bin = 1; bin < kWordBinCount; ++bin) {
    const int64_t count = get_bin_center(bin);
    const int64_t occurrence_count = sum_shards(&values[bin], kShardCount, kWordBinCount);
    if (occurrence_count > 0) {
      statistics.cells.push_back({count, (occurrence_count + count / 2) / count});
    }
  }
  return statistics;
}

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
