// The kernels that build a SamplerState from documents, in the order of their launches.
#pragma once

#include <cmath>

#include "lda/gpu/kernels/sampler_state.cuh"

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

struct DocumentsView {
  const int64_t* offsets;
  const IndexedValue* entries;
};

// For each user: the number of SlotQuads in the list, with its terminator.
struct ComputeListSizes {
  const int64_t* occurrence_offsets;
  uint32_t topic_count;
  int64_t* list_sizes;

  ADSEGMENT_DEVICE void operator()(uint32_t user) const {
    const auto length =
        static_cast<uint32_t>(occurrence_offsets[user + 1] - occurrence_offsets[user]);
    list_sizes[user] = (uses_dense_list(length, topic_count) ? topic_count : length) / 4 + 1;
  }
};

// For each user: initialises the list, and writes the occurrences. A document that has more than
// its allotted occurrences is thinned at even steps, as by the CPU sampler.
struct ExpandDocuments {
  SamplerState state;
  DocumentsView documents;
  const int32_t* users;
  const int64_t* occurrence_offsets;
  const int64_t* list_offsets;
  bool uses_counts;
  // By occurrence: its token and its position.
  uint32_t* sort_keys;
  uint32_t* sort_values;

  ADSEGMENT_DEVICE double get_weight(int64_t entry) const {
    return uses_counts ? std::ceil(documents.entries[entry].value) : 1;
  }

  ADSEGMENT_DEVICE void operator()(uint32_t user) const {
    const auto first = static_cast<uint32_t>(occurrence_offsets[user]);
    const auto length = static_cast<uint32_t>(occurrence_offsets[user + 1] - first);
    auto handle = static_cast<uint32_t>(list_offsets[user]);
    if (uses_dense_list(length, state.topic_count)) {
      handle |= kDenseListFlag;
      for (uint32_t topic = 0; topic < state.topic_count; ++topic) {
        state.get_slot(handle, topic) = topic + 1;
      }
    }
    state.user_list_handles[user] = handle;

    const int64_t begin = documents.offsets[users[user]];
    const int64_t end = documents.offsets[users[user] + 1];
    double weight_sum = 0;
    for (int64_t entry = begin; entry < end; ++entry) weight_sum += get_weight(entry);
    const double kept_fraction = length / weight_sum;
    double cumulative_weight = 0;
    uint32_t occurrence = first;
    for (int64_t entry = begin; entry < end; ++entry) {
      cumulative_weight += get_weight(entry);
      const auto stop = first + static_cast<uint32_t>(std::rint(cumulative_weight * kept_fraction));
      for (; occurrence < stop; ++occurrence) {
        const uint32_t position = state.get_position(occurrence);
        state.list_handles[position] = handle;
        state.tokens[position] = sort_keys[occurrence] = documents.entries[entry].index;
        sort_values[occurrence] = position;
      }
    }
  }
};

// For each occurrence, sorted by token. `words` must be zeroed. Writes each word's end to `size`.
struct FindWordRanges {
  SamplerState state;
  const uint32_t* sorted_tokens;
  const uint32_t* sorted_positions;
  uint32_t occurrence_count;

  ADSEGMENT_DEVICE void operator()(uint32_t index) const {
    const uint32_t token = sorted_tokens[index];
    state.word_order_indices[sorted_positions[index]] = index;
    if (index == 0 || sorted_tokens[index - 1] != token) state.words[token].start = index;
    if (index + 1 == occurrence_count || sorted_tokens[index + 1] != token) {
      state.words[token].size = index + 1;
    }
  }
};

// For each token: completes its size, and writes 1 if it needs a row.
struct FlagFrequentWords {
  Word* words;
  int64_t* flags;

  ADSEGMENT_DEVICE void operator()(uint32_t token) const {
    words[token].size -= words[token].start;
    flags[token] = words[token].size > kMaxRareOccurrences ? 1 : 0;
  }
};

// For each token. `rows` is the exclusive scan of the flags.
struct AssignRows {
  Word* words;
  const int64_t* rows;

  ADSEGMENT_DEVICE void operator()(uint32_t token) const {
    words[token].row = rows[token + 1] > rows[token] ? static_cast<uint32_t>(rows[token]) : kNoRow;
  }
};

// For each token.
struct AccumulatePreviousCounts {
  PreviousCountsView previous;
  float* cumulative;

  ADSEGMENT_DEVICE void operator()(uint32_t token) const {
    double sum = 0;
    for (int64_t entry = previous.offsets[token]; entry < previous.offsets[token + 1]; ++entry) {
      sum += previous.entries[entry].value;
      cumulative[entry] = static_cast<float>(sum);
    }
  }
};

// For each occurrence of the newly active users.
struct ActivateOccurrences {
  SamplerState state;
  uint32_t first_occurrence;

  ADSEGMENT_DEVICE void operator()(uint32_t index) const {
    const uint32_t token = state.tokens[state.get_position(first_occurrence + index)];
    if (add_atomic(&state.words[token].active_count, 1) > 0) return;
    const int64_t* previous_offsets = state.previous.offsets;
    if (previous_offsets == nullptr || previous_offsets[token] == previous_offsets[token + 1]) {
      add_atomic(state.active_word_count, 1);
    }
  }
};

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
