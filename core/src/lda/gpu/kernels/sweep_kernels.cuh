// The kernels of a round. The first reads counts and writes moves, and the second applies them.
#pragma once

#include "lda/gpu/kernels/topic_draw.cuh"

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

// The shards are not read while topics are drawn, so the totals are updated at once.
ADSEGMENT_DEVICE void record_move(const SamplerState& state, uint32_t position, uint32_t topic) {
  const uint16_t previous_topic = state.moves[position].topic;
  state.moves[position] = {previous_topic, static_cast<uint16_t>(topic)};
  if (topic == previous_topic) return;
  uint32_t* totals = state.total_shards + uint64_t{position % kShardCount} * state.shard_stride;
  if (previous_topic != kNoTopic) add_atomic(totals + previous_topic, -1);
  add_atomic(totals + topic, 1);
}

// For each active position of a round: gives all of a user's occurrences one random topic.
struct DrawInitialTopics {
  SamplerState state;
  uint32_t first_position;
  uint64_t key;

  ADSEGMENT_DEVICE void operator()(uint32_t index) const {
    const uint32_t position = first_position + index;
    RandomStream random(key, state.list_handles[position]);
    record_move(state, position, random.draw_below(state.topic_count));
  }
};

// For each active position of a round.
template <bool kHasPrevious>
struct DrawTopics {
  SamplerState state;
  uint32_t first_position;
  uint32_t parity;
  float eta;
  uint64_t key;

  ADSEGMENT_DEVICE void operator()(uint32_t index) const {
    const uint32_t position = first_position + index;
    TopicDraw<kHasPrevious> draw(state, position, eta, key);
    record_move(state, position, draw.draw_topic(cast_bits<float>(state.max_prior_bits[parity])));
  }
};

// For each topic. max_prior_bits[parity] must be 0. The other element is reset for the next launch.
struct UpdateFactors {
  SamplerState state;
  uint32_t parity;
  double eta;

  ADSEGMENT_DEVICE void operator()(uint32_t topic) const {
    const double total =
        state.sum_total(topic) +
        (state.previous.offsets != nullptr ? state.previous.topic_totals[topic] : 0);
    const double eta_sum = eta * *state.active_word_count;
    const auto scale = static_cast<float>(1 / (total + eta_sum));
    const auto scale_without_self = static_cast<float>(1 / (std::max(total - 1, 0.0) + eta_sum));
    const float alpha = state.alpha[topic];
    state.factors[topic] = {scale, scale_without_self, alpha, alpha * scale};
    // Positive floats have the order of their bits.
    maximize_atomic(state.max_prior_bits + parity, cast_bits<uint32_t>(alpha * scale));
    if (topic == 0) state.max_prior_bits[1 - parity] = 0;
  }
};

// For each active position of a round.
struct ApplyMoves {
  SamplerState state;
  uint32_t first_position;
  uint32_t position_count;

  ADSEGMENT_DEVICE void operator()(uint32_t index) const {
    const uint32_t position = first_position + index;
    const uint32_t handle = state.list_handles[position];
    const Move move = state.moves[position];
    const bool is_dense = (handle & kDenseListFlag) != 0;
    if (move.topic != move.previous_topic) {
      move_in_word(position, move);
      if (is_dense) move_in_dense_list(handle, move);
    }
    if (is_dense || (index > 0 && state.list_handles[position - 1] == handle)) return;
    // The order of a sparse list affects draws, so the user's first thread applies all its moves.
    const uint32_t end = first_position + position_count;
    for (uint32_t next = position; next < end && state.list_handles[next] == handle; ++next) {
      const Move next_move = state.moves[next];
      if (next_move.topic != next_move.previous_topic) move_in_sparse_list(handle, next_move);
    }
  }

  ADSEGMENT_DEVICE void move_in_word(uint32_t position, Move move) const {
    state.topics_by_word[state.word_order_indices[position]] = move.topic;
    const uint32_t row = state.words[state.tokens[position]].row;
    if (row == kNoRow) return;
    if (move.previous_topic != kNoTopic) add_atomic(state.get_row(row) + move.previous_topic, -1);
    add_atomic(state.get_row(row) + move.topic, 1);
  }

  // A count that wraps around in between does not carry into the topic, which is in the low bits.
  ADSEGMENT_DEVICE void move_in_dense_list(uint32_t handle, Move move) const {
    if (move.previous_topic != kNoTopic) {
      add_atomic(&state.get_slot(handle, move.previous_topic), -kSlotIncrement);
    }
    add_atomic(&state.get_slot(handle, move.topic), kSlotIncrement);
  }

  ADSEGMENT_DEVICE void move_in_sparse_list(uint32_t handle, Move move) const {
    uint32_t size = 0;
    uint32_t last_slot = 0;
    uint32_t source_index = 0;
    uint32_t source_slot = 0;
    uint32_t target_index = 0;
    uint32_t target_slot = 0;
    for (const SlotQuad* list = state.get_list(handle);; ++list) {
      const SlotQuad quad = *list;
      ADSEGMENT_UNROLL
      for (const uint32_t slot : quad.values) {
        if (slot == 0) continue;
        if (get_slot_topic(slot) == move.previous_topic) source_index = size, source_slot = slot;
        if (get_slot_topic(slot) == move.topic) target_index = size, target_slot = slot;
        last_slot = slot;
        ++size;
      }
      if (quad.values[3] == 0) break;
    }
    const bool frees_source = get_slot_count(source_slot) == 1;
    if (get_slot_count(source_slot) > 1) {
      state.get_slot(handle, source_index) = source_slot - kSlotIncrement;
    }
    if (target_slot == 0) {
      state.get_slot(handle, frees_source ? source_index : size) = kSlotIncrement + move.topic + 1;
      return;
    }
    state.get_slot(handle, target_index) = target_slot + kSlotIncrement;
    if (!frees_source) return;
    state.get_slot(handle, source_index) =
        last_slot == target_slot ? target_slot + kSlotIncrement : last_slot;
    state.get_slot(handle, size - 1) = 0;
  }
};

// For each topic, then each active position. The two kernels are independent, and one launch for
// both shortens the many small sweeps at the start of a fit.
struct FinishRound {
  ApplyMoves apply_moves;
  uint32_t next_parity;
  double eta;

  ADSEGMENT_DEVICE void operator()(uint32_t index) const {
    const SamplerState& state = apply_moves.state;
    if (index < state.topic_count) {
      UpdateFactors{state, next_parity, eta}(index);
    } else {
      apply_moves(index - state.topic_count);
    }
  }
};

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
