// The state of inference on a batch of users, as its kernels see it. The kernels follow the class
// Inference operation by operation, in the same order of summation, so both give the same weights.
#pragma once

#include "lda/gpu/backend.hpp"
#include "lda/gpu/kernels/platform.cuh"
#include "lda/inference_constants.hpp"

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

// A user's candidate topics come in groups of this many lanes.
constexpr uint32_t kLaneGroupSize = 16;
constexpr uint32_t kQuadsPerGroup = kLaneGroupSize / 4;
constexpr uint32_t kVoteCount = 6;
// The candidate in an unused lane, and the topic of a user with no known token.
constexpr int32_t kNoCandidate = -1;

// The layout of TokenTable::Token.
struct alignas(32) TokenRecord {
  float prior_mass;
  uint32_t start;
  int32_t size;
  uint16_t topics[kVoteCount];
  std::uint8_t votes[kVoteCount];
};

// InferenceInput on the device.
struct ModelView {
  uint32_t topic_count;
  const TokenRecord* tokens;
  const IndexedValue* sparse;
  const float* dense;
  const float* scales;
  const float* alpha;
  const int32_t* topics_by_alpha;
  const int32_t* codes;
  float alpha_sum;
  float eta;
  bool uses_counts;

  // The model's code for a token of the corpus, or -1 if the token is unknown.
  ADSEGMENT_DEVICE int32_t find_token(int32_t token) const {
    const int32_t code = codes != nullptr && token >= 0 ? codes[token] : token;
    return code >= 0 && tokens[code].prior_mass > 0 ? code : -1;
  }
};

// A user's ranges in the arrays of an InferenceState.
struct alignas(16) UserRanges {
  uint32_t first_entry;
  uint32_t entry_count;
  uint32_t first_lane;
  uint32_t lane_count;
};

struct InferenceState {
  ModelView model;

  // By user.
  UserRanges* users;
  const int64_t* cell_offsets;

  // By entry: a known token of a user.
  uint32_t* entry_users;
  IndexedValue* entries;
  // The token's prior mass in the topics that are not candidates.
  float* other_masses;
  // The token's count divided by its probability under the current weights.
  float* quotients;

  // By group of lanes.
  uint32_t* group_users;
  // By lane.
  Quad<int32_t>* candidates;
  Quad<float>* lane_alpha;
  Quad<float>* weights;

  // By cell: for each entry, the token's probability in each of its user's lanes.
  Quad<float>* probabilities;

  ADSEGMENT_DEVICE Quad<float>* get_probabilities(uint32_t user, const UserRanges& ranges,
                                                  uint32_t entry) const {
    return probabilities +
           (cell_offsets[user] + int64_t{entry - ranges.first_entry} * ranges.lane_count) / 4;
  }
};

template <class T>
ADSEGMENT_DEVICE T& get_lane(Quad<T>* quads, uint32_t lane) {
  return quads[lane / 4].values[lane % 4];
}

// Sums a group of lanes in the order of the CPU's SIMD reduction.
ADSEGMENT_DEVICE float sum_lanes(const float (&lanes)[kLaneGroupSize]) {
  float folded[4];
  ADSEGMENT_UNROLL
  for (int i = 0; i < 4; ++i)
    folded[i] = (lanes[i] + lanes[i + 8]) + (lanes[i + 4] + lanes[i + 12]);
  return (folded[0] + folded[2]) + (folded[1] + folded[3]);
}

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
