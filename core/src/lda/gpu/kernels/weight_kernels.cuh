// The kernels that run EM on the candidate topics and rank the results, in the order of their
// launches.
#pragma once

#include "lda/gpu/kernels/inference_state.cuh"

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

// For each lane.
struct InitializeWeights {
  InferenceState state;

  ADSEGMENT_DEVICE void operator()(uint32_t lane) const {
    const int32_t topic = get_lane(state.candidates, lane);
    get_lane(state.weights, lane) = get_lane(state.lane_alpha, lane) =
        topic == kNoCandidate ? 0 : state.model.alpha[topic];
  }
};

template <class T>
ADSEGMENT_DEVICE void load_lanes(const Quad<T>* quads, T (&lanes)[kLaneGroupSize]) {
  ADSEGMENT_UNROLL
  for (uint32_t i = 0; i < kQuadsPerGroup; ++i) {
    const Quad<T> quad = quads[i];
    ADSEGMENT_UNROLL
    for (uint32_t j = 0; j < 4; ++j) lanes[4 * i + j] = quad.values[j];
  }
}

// For each entry.
struct ComputeProbabilities {
  InferenceState state;

  ADSEGMENT_DEVICE void operator()(uint32_t entry) const {
    const ModelView& model = state.model;
    const uint32_t user = state.entry_users[entry];
    const UserRanges ranges = state.users[user];
    const TokenRecord& token = model.tokens[state.entries[entry].index];
    Quad<float>* output = state.get_probabilities(user, ranges, entry);
    float masses[kLaneGroupSize] = {};
    for (uint32_t lane = 0; lane < ranges.lane_count; lane += kLaneGroupSize) {
      int32_t topics[kLaneGroupSize];
      float alpha[kLaneGroupSize];
      float values[kLaneGroupSize] = {};
      load_lanes(state.candidates + (ranges.first_lane + lane) / 4, topics);
      load_lanes(state.lane_alpha + (ranges.first_lane + lane) / 4, alpha);
      gather_counts(token, topics, values);
      ADSEGMENT_UNROLL
      for (uint32_t i = 0; i < kLaneGroupSize; ++i) {
        values[i] =
            topics[i] == kNoCandidate ? 0 : (values[i] + model.eta) * model.scales[topics[i]];
        masses[i] += values[i] * alpha[i];
      }
      ADSEGMENT_UNROLL
      for (uint32_t i = 0; i < kLaneGroupSize; i += 4) {
        output[(lane + i) / 4] = {{values[i], values[i + 1], values[i + 2], values[i + 3]}};
      }
    }
    state.other_masses[entry] = ranges.lane_count >= model.topic_count
                                    ? 0
                                    : std::max(token.prior_mass - sum_lanes(masses), 0.0F);
  }

  ADSEGMENT_DEVICE void gather_counts(const TokenRecord& token,
                                      const int32_t (&topics)[kLaneGroupSize],
                                      float (&counts)[kLaneGroupSize]) const {
    const ModelView& model = state.model;
    if (token.size < 0) {
      const float* row = model.dense + uint64_t{token.start} * model.topic_count;
      ADSEGMENT_UNROLL
      for (uint32_t i = 0; i < kLaneGroupSize; ++i) {
        if (topics[i] != kNoCandidate) counts[i] = row[topics[i]];
      }
    }
    for (int32_t offset = 0; offset < token.size; ++offset) {
      const IndexedValue count = model.sparse[token.start + offset];
      ADSEGMENT_UNROLL
      for (uint32_t i = 0; i < kLaneGroupSize; ++i) {
        if (topics[i] == count.index) counts[i] = count.value;
      }
    }
  }
};

// For each entry: the E step.
struct ComputeQuotients {
  InferenceState state;

  ADSEGMENT_DEVICE void operator()(uint32_t entry) const {
    const uint32_t user = state.entry_users[entry];
    const UserRanges ranges = state.users[user];
    const Quad<float>* row = state.get_probabilities(user, ranges, entry);
    float sums[kLaneGroupSize] = {};
    for (uint32_t lane = 0; lane < ranges.lane_count; lane += kLaneGroupSize) {
      float probabilities[kLaneGroupSize];
      float weights[kLaneGroupSize];
      load_lanes(row + lane / 4, probabilities);
      load_lanes(state.weights + (ranges.first_lane + lane) / 4, weights);
      ADSEGMENT_UNROLL
      for (uint32_t i = 0; i < kLaneGroupSize; ++i) sums[i] += probabilities[i] * weights[i];
    }
    state.quotients[entry] =
        state.entries[entry].value / (sum_lanes(sums) + state.other_masses[entry]);
  }
};

// For each quad of lanes: the M step.
struct UpdateWeights {
  InferenceState state;

  ADSEGMENT_DEVICE void operator()(uint32_t quad) const {
    const uint32_t user = state.group_users[quad / kQuadsPerGroup];
    const UserRanges ranges = state.users[user];
    const uint32_t end = ranges.first_entry + ranges.entry_count;
    float sums[4] = {};
    for (uint32_t first = ranges.first_entry; first < end; first += 4) {
      float terms[4][4] = {};
      ADSEGMENT_UNROLL
      for (uint32_t i = 0; i < 4; ++i) {
        if (first + i >= end) continue;
        const Quad<float> probabilities =
            state.get_probabilities(user, ranges, first + i)[quad - ranges.first_lane / 4];
        ADSEGMENT_UNROLL
        for (uint32_t j = 0; j < 4; ++j) {
          terms[i][j] = probabilities.values[j] * state.quotients[first + i];
        }
      }
      ADSEGMENT_UNROLL
      for (uint32_t j = 0; j < 4; ++j) {
        sums[j] += (terms[0][j] + terms[1][j]) + (terms[2][j] + terms[3][j]);
      }
    }
    Quad<float> weights = state.weights[quad];
    const Quad<float> alpha = state.lane_alpha[quad];
    ADSEGMENT_UNROLL
    for (uint32_t j = 0; j < 4; ++j)
      weights.values[j] = sums[j] * weights.values[j] + alpha.values[j];
    state.weights[quad] = weights;
  }
};

// For each user: merges the candidates with the other topics, whose weights are in proportion to
// alpha, and writes the first `membership_count`.
struct RankMemberships {
  InferenceState state;
  uint32_t membership_count;
  IndexedValue* memberships;

  ADSEGMENT_DEVICE void operator()(uint32_t user) const {
    const UserRanges ranges = state.users[user];
    IndexedValue* output = memberships + uint64_t{user} * membership_count;
    if (ranges.entry_count == 0) {
      for (uint32_t i = 0; i < membership_count; ++i) output[i] = {kNoCandidate, 0};
      return;
    }
    const ModelView& model = state.model;
    float total = model.alpha_sum;
    for (uint32_t i = 0; i < ranges.entry_count; ++i) {
      total += state.entries[ranges.first_entry + i].value;
    }
    const float other_factor = compute_other_factor(ranges);
    uint64_t upper_bound = ~uint64_t{0};
    uint32_t other_index = ranges.lane_count >= model.topic_count ? model.topic_count : 0;
    for (uint32_t i = 0; i < membership_count; ++i) {
      while (other_index < model.topic_count &&
             is_candidate(ranges, model.topics_by_alpha[other_index])) {
        ++other_index;
      }
      uint64_t other_key = 0;
      if (other_index < model.topic_count) {
        const int32_t topic = model.topics_by_alpha[other_index];
        other_key = make_key(topic, model.alpha[topic] * other_factor / total);
      }
      const uint64_t candidate_key = find_largest_key(ranges, total, upper_bound);
      if (candidate_key > other_key) {
        upper_bound = candidate_key;
      } else {
        ++other_index;
      }
      const uint64_t key = std::max(candidate_key, other_key);
      output[i] = {static_cast<int32_t>(~static_cast<uint32_t>(key)),
                   cast_bits<float>(static_cast<uint32_t>(key >> 32))};
    }
  }

  // Increases with `weight`, and among equal weights decreases with `topic`.
  ADSEGMENT_DEVICE static uint64_t make_key(int32_t topic, float weight) {
    return uint64_t{cast_bits<uint32_t>(weight)} << 32 | ~static_cast<uint32_t>(topic);
  }

  ADSEGMENT_DEVICE bool is_candidate(const UserRanges& ranges, int32_t topic) const {
    for (uint32_t lane = 0; lane < ranges.lane_count; ++lane) {
      if (get_lane(state.candidates, ranges.first_lane + lane) == topic) return true;
    }
    return false;
  }

  // Among the candidates' keys below `upper_bound`. Returns 0 if there is none.
  ADSEGMENT_DEVICE uint64_t find_largest_key(const UserRanges& ranges, float total,
                                             uint64_t upper_bound) const {
    uint64_t largest = 0;
    for (uint32_t lane = ranges.first_lane; lane < ranges.first_lane + ranges.lane_count; ++lane) {
      const int32_t topic = get_lane(state.candidates, lane);
      if (topic == kNoCandidate) break;
      const uint64_t key = make_key(topic, get_lane(state.weights, lane) / total);
      if (key < upper_bound) largest = std::max(largest, key);
    }
    return largest;
  }

  // A topic that is not a candidate has the weight alpha times this factor.
  ADSEGMENT_DEVICE float compute_other_factor(const UserRanges& ranges) const {
    float counts[4] = {};
    for (uint32_t first = 0; first < ranges.entry_count; first += 4) {
      ADSEGMENT_UNROLL
      for (uint32_t i = 0; i < 4; ++i) {
        const uint32_t entry = ranges.first_entry + first + i;
        if (first + i >= ranges.entry_count) continue;
        counts[i] += state.quotients[entry] * state.other_masses[entry];
      }
    }
    float alpha_sums[kLaneGroupSize] = {};
    for (uint32_t lane = 0; lane < ranges.lane_count; lane += kLaneGroupSize) {
      float alpha[kLaneGroupSize];
      load_lanes(state.lane_alpha + (ranges.first_lane + lane) / 4, alpha);
      ADSEGMENT_UNROLL
      for (uint32_t i = 0; i < kLaneGroupSize; ++i) alpha_sums[i] += alpha[i];
    }
    const float other_alpha = state.model.alpha_sum - sum_lanes(alpha_sums);
    const float other_count = (counts[0] + counts[2]) + (counts[1] + counts[3]);
    return other_alpha > 1e-5F * state.model.alpha_sum ? 1 + other_count / other_alpha : 1;
  }
};

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
