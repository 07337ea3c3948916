// The mean of the word-topic counts over several sweeps.
#pragma once

#include <functional>
#include <stdexcept>

#include "lda/gpu/kernels/device_array.cuh"
#include "lda/gpu/kernels/sampler_state.cuh"

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

struct CountSums {
  // The sum of the word-topic matrices.
  float* matrix;
  // For each token, its index among the rare words' occurrences.
  const int64_t* rare_offsets;
  // The topics of those occurrences, by word and then by sweep.
  uint16_t* rare_topics;
  uint32_t max_sweep_count;

  ADSEGMENT_DEVICE uint16_t* get_rare_topics(uint32_t token) const {
    return rare_topics + rare_offsets[token] * max_sweep_count;
  }
};

// For each token.
struct CountRareOccurrences {
  const Word* words;
  int64_t* counts;

  ADSEGMENT_DEVICE void operator()(uint32_t token) const {
    counts[token] = words[token].row == kNoRow ? words[token].size : 0;
  }
};

// For each of `thread_count` threads, since the cells can outnumber 32-bit indices.
struct AddMatrix {
  const uint32_t* counts;
  float* sums;
  int64_t cell_count;
  uint32_t thread_count;

  ADSEGMENT_DEVICE void operator()(uint32_t index) const {
    for (int64_t cell = index; cell < cell_count; cell += thread_count) {
      if (counts[cell] > 0) sums[cell] += static_cast<float>(counts[cell]);
    }
  }
};

// For each token.
struct CopyRareTopics {
  SamplerState state;
  CountSums sums;
  uint32_t sweep;

  ADSEGMENT_DEVICE void operator()(uint32_t token) const {
    const Word word = state.words[token];
    if (word.row != kNoRow) return;
    for (uint32_t i = 0; i < word.size; ++i) {
      sums.get_rare_topics(token)[sweep * word.size + i] = state.topics_by_word[word.start + i];
    }
  }
};

// For each token. With null `entries`, writes its number of non-zero counts to `offsets`. Otherwise
// `offsets` holds the offsets at which it writes them.
struct ExtractMeanCounts {
  SamplerState state;
  CountSums sums;
  uint32_t sweep_count;
  int64_t* offsets;
  IndexedValue* entries;

  ADSEGMENT_DEVICE void operator()(uint32_t token) const {
    const Word word = state.words[token];
    IndexedValue* output = entries != nullptr ? entries + offsets[token] : nullptr;
    int64_t size = 0;
    const auto emit = [&](uint32_t topic, float sum) {
      if (output != nullptr) {
        output[size] = {static_cast<int32_t>(topic), sum / static_cast<float>(sweep_count)};
      }
      ++size;
    };
    if (word.row == kNoRow) {
      visit_rare_counts(sums.get_rare_topics(token), word.size * sweep_count, emit);
    } else {
      const float* row = sums.matrix + uint64_t{word.row} * state.topic_count;
      for (uint32_t topic = 0; topic < state.topic_count; ++topic) {
        if (row[topic] > 0) emit(topic, row[topic]);
      }
    }
    if (entries == nullptr) offsets[token] = size;
  }

  // Each pass finds the smallest topic that has not been visited.
  template <class Visit>
  ADSEGMENT_DEVICE static void visit_rare_counts(const uint16_t* topics, uint32_t size,
                                                 const Visit& visit) {
    for (uint32_t lower_bound = 0;;) {
      uint32_t smallest = kNoTopic;
      uint32_t count = 0;
      for (uint32_t i = 0; i < size; ++i) {
        if (topics[i] < lower_bound || topics[i] > smallest) continue;
        count = topics[i] == smallest ? count + 1 : 1;
        smallest = topics[i];
      }
      if (smallest == kNoTopic) return;
      visit(smallest, static_cast<float>(count));
      lower_bound = smallest + 1;
    }
  }
};

class MeanCounts {
 public:
  MeanCounts(const Device& device, const SamplerState& state, uint32_t token_count,
             int64_t cell_count, uint32_t max_sweep_count)
      : device_(&device),
        state_(state),
        token_count_(token_count),
        matrix_(make_zeroed_array<float>(device, cell_count)),
        rare_offsets_(make_zeroed_array<int64_t>(device, token_count + 1)) {
    Device::launch(token_count, CountRareOccurrences{state.words, rare_offsets_.data()});
    rare_topics_ = {device, scan_sizes(device, rare_offsets_) * max_sweep_count};
    sums_ = {matrix_.data(), rare_offsets_.data(), rare_topics_.data(), max_sweep_count};
  }

  void add_sweep() {
    if (sweep_count_ == sums_.max_sweep_count) {
      throw std::logic_error("More sweeps were accumulated than `averaged_sweep_count`.");
    }
    const auto thread_count = static_cast<uint32_t>(std::min<int64_t>(matrix_.size(), 1 << 24));
    Device::launch(thread_count, AddMatrix{state_.word_topic_counts, matrix_.data(), matrix_.size(),
                                           thread_count});
    Device::launch(token_count_, CopyRareTopics{state_, sums_, sweep_count_++});
  }

  void download(int64_t* offsets, const std::function<void*(int64_t)>& allocate_entries) const {
    auto device_offsets = make_zeroed_array<int64_t>(*device_, token_count_ + 1);
    ExtractMeanCounts kernel{state_, sums_, sweep_count_, device_offsets.data(), nullptr};
    Device::launch(token_count_, kernel);
    const DeviceArray<IndexedValue> entries(*device_, scan_sizes(*device_, device_offsets));
    kernel.entries = entries.data();
    if (entries.size() > 0) Device::launch(token_count_, kernel);
    device_offsets.download(offsets);
    entries.download(allocate_entries(entries.size()));
  }

 private:
  const Device* device_;
  SamplerState state_;
  uint32_t token_count_;
  uint32_t sweep_count_ = 0;
  DeviceArray<float> matrix_;
  DeviceArray<int64_t> rare_offsets_;
  DeviceArray<uint16_t> rare_topics_;
  CountSums sums_{};
};

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
