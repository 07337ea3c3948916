// The kernels that lay out a batch of users and select their candidate topics, in the order of
// their launches.
#pragma once

#include "lda/gpu/kernels/inference_state.cuh"
#include "lda/gpu/kernels/setup_kernels.cuh"

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

// By user: sizes, which a scan turns into offsets.
struct BatchOffsets {
  int64_t* entries;
  int64_t* lanes;
  int64_t* cells;
};

// For each user.
struct ComputeUserSizes {
  ModelView model;
  DocumentsView documents;
  BatchOffsets sizes;
  int32_t* known_token_counts;

  ADSEGMENT_DEVICE void operator()(uint32_t user) const {
    constexpr int64_t kSize = kLaneGroupSize;
    int64_t length = 0;
    for (int64_t i = documents.offsets[user]; i < documents.offsets[user + 1]; ++i) {
      length += model.find_token(documents.entries[i].index) >= 0 ? 1 : 0;
    }
    int64_t group_count = 0;
    if (length > 0) {
      group_count =
          std::min(divide_up(int64_t{model.topic_count}, kSize), 1 + length / kTokensPerLaneGroup);
      group_count = std::min(group_count, divide_up(kMaxCellCount / length + 1, kSize));
    }
    known_token_counts[user] = static_cast<int32_t>(length);
    sizes.entries[user] = length;
    sizes.lanes[user] = group_count * kSize;
    sizes.cells[user] = group_count * kSize * length;
  }
};

// For each user: copies the known tokens. If all topics fit the lanes, they are the candidates.
struct InitializeUsers {
  InferenceState state;
  DocumentsView documents;
  BatchOffsets offsets;

  ADSEGMENT_DEVICE void operator()(uint32_t user) const {
    const UserRanges ranges{
        static_cast<uint32_t>(offsets.entries[user]),
        static_cast<uint32_t>(offsets.entries[user + 1] - offsets.entries[user]),
        static_cast<uint32_t>(offsets.lanes[user]),
        static_cast<uint32_t>(offsets.lanes[user + 1] - offsets.lanes[user])};
    state.users[user] = ranges;
    uint32_t entry = ranges.first_entry;
    for (int64_t i = documents.offsets[user]; i < documents.offsets[user + 1]; ++i) {
      const int32_t code = state.model.find_token(documents.entries[i].index);
      if (code < 0) continue;
      state.entry_users[entry] = user;
      state.entries[entry++] = {code, state.model.uses_counts ? documents.entries[i].value : 1};
    }
    for (uint32_t lane = 0; lane < ranges.lane_count; lane += kLaneGroupSize) {
      state.group_users[(ranges.first_lane + lane) / kLaneGroupSize] = user;
    }
    if (ranges.lane_count < state.model.topic_count) return;
    for (uint32_t topic = 0; topic < state.model.topic_count; ++topic) {
      get_lane(state.candidates, ranges.first_lane + topic) = static_cast<int32_t>(topic);
    }
  }
};

// For each vote. An entry has kVoteCount votes.
struct WriteVotes {
  InferenceState state;
  IndexedValue* votes;

  ADSEGMENT_DEVICE void operator()(uint32_t index) const {
    const IndexedValue entry = state.entries[index / kVoteCount];
    const TokenRecord& token = state.model.tokens[entry.index];
    votes[index] = {token.topics[index % kVoteCount],
                    entry.value * static_cast<float>(token.votes[index % kVoteCount])};
  }
};

// The range of one user's votes, and of the keys that stand for their distinct topics.
struct VoteRange {
  UserRanges user;
  uint32_t first;
  uint32_t vote_count;
  // With at least as many votes as topics, key i is for topic i. Otherwise it is for vote i.
  bool is_indexed_by_topic;
  // 0 if all topics are candidates.
  uint32_t key_count;

  ADSEGMENT_DEVICE VoteRange(const InferenceState& state, uint32_t vote)
      : user(state.users[state.entry_users[vote / kVoteCount]]),
        first(user.first_entry * kVoteCount),
        vote_count(user.entry_count * kVoteCount),
        is_indexed_by_topic(vote_count >= state.model.topic_count),
        key_count(user.lane_count >= state.model.topic_count
                      ? 0
                      : std::min(vote_count, state.model.topic_count)) {}
};

// For each vote: writes its topic's key, or 0 if the topic has no vote or an earlier one.
struct SumVotes {
  InferenceState state;
  const IndexedValue* votes;
  int32_t* keys;

  ADSEGMENT_DEVICE void operator()(uint32_t index) const {
    const VoteRange range(state, index);
    const uint32_t offset = index - range.first;
    if (offset >= range.key_count) return;
    const int32_t topic =
        range.is_indexed_by_topic ? static_cast<int32_t>(offset) : votes[index].index;
    float sum = 0;
    uint32_t first_offset = range.vote_count;
    for (uint32_t start = 0; start < range.vote_count; start += kVoteCount) {
      ADSEGMENT_UNROLL
      for (uint32_t i = 0; i < kVoteCount; ++i) {
        const IndexedValue vote = votes[range.first + start + i];
        if (vote.index != topic) continue;
        sum += vote.value;
        first_offset = std::min(first_offset, start + i);
      }
    }
    const bool has_key = range.is_indexed_by_topic ? sum > 0 : first_offset == offset;
    keys[index] = has_key ? (cast_bits<int32_t>(sum) & ~kTopicMask) | (kTopicMask - topic) : 0;
  }
};

// For each vote: a key's rank is its topic's lane.
struct SelectCandidates {
  InferenceState state;
  const int32_t* keys;

  ADSEGMENT_DEVICE void operator()(uint32_t index) const {
    const VoteRange range(state, index);
    if (index - range.first >= range.key_count || keys[index] == 0) return;
    const int32_t key = keys[index];
    uint32_t rank = 0;
    for (uint32_t i = 0; i < range.key_count; ++i) rank += keys[range.first + i] > key ? 1 : 0;
    if (rank >= range.user.lane_count) return;
    get_lane(state.candidates, range.user.first_lane + rank) = kTopicMask - (key & kTopicMask);
  }
};

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
