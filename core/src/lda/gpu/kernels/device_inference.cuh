// Owns a model's device memory, and launches the inference kernels on batches of users.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "lda/gpu/kernels/candidate_kernels.cuh"
#include "lda/gpu/kernels/device_array.cuh"
#include "lda/gpu/kernels/weight_kernels.cuh"

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

class DeviceInference {
 public:
  DeviceInference(const Device& device, const InferenceInput& input)
      : device_(&device), membership_count_(static_cast<uint32_t>(input.membership_count)) {
    const int64_t model_bytes =
        32 * input.token_count + 8 * input.sparse_size + 4 * (input.dense_size + input.code_count);
    require_device_memory(device, model_bytes,
                          "A model with `k` = " + std::to_string(input.topic_count),
                          "Fit it with a lower `k` or `max_users`");
    tokens_ = {device, input.token_count, input.tokens};
    sparse_ = {device, input.sparse_size, input.sparse};
    dense_ = {device, input.dense_size, input.dense};
    scales_ = {device, input.topic_count, input.scales};
    alpha_ = {device, input.topic_count, input.alpha};
    topics_by_alpha_ = {device, input.topic_count, input.topics_by_alpha};
    codes_ = {device, input.code_count, input.codes};
    model_ = {static_cast<uint32_t>(input.topic_count),
              tokens_.data(),
              sparse_.data(),
              dense_.data(),
              scales_.data(),
              alpha_.data(),
              topics_by_alpha_.data(),
              codes_.data(),
              input.alpha_sum,
              input.eta,
              input.uses_counts};
    // Other threads may be using the device too.
    max_batch_bytes_ = std::min(kMaxBatchBytes, device.get_available_bytes() / 4);
  }

  // `host_offsets` is a copy of `documents.offsets`.
  void infer(const DocumentsView& documents, const std::vector<int64_t>& host_offsets,
             const std::function<void(const InferenceBatch&)>& consume) const {
    const auto user_count = static_cast<int64_t>(host_offsets.size()) - 1;
    InferenceBatch batch;
    while (batch.first_user < user_count) {
      const auto first = host_offsets.begin() + batch.first_user;
      const auto last = std::upper_bound(first, host_offsets.end(), *first + kMaxBatchEntries) - 1;
      int64_t size = std::clamp<int64_t>(last - first, 1, kMaxBatchEntries / membership_count_);
      const DocumentsView remaining{documents.offsets + batch.first_user, documents.entries};
      while (!try_batch(remaining, static_cast<uint32_t>(size), batch)) size /= 2;
      consume(batch);
      batch.first_user += size;
    }
  }

 private:
  static constexpr int64_t kMaxBatchEntries = int64_t{1} << 22;
  static constexpr int64_t kMaxBatchBytes = int64_t{1} << 30;

  // Returns false if the batch has several users and needs too much memory.
  bool try_batch(const DocumentsView& documents, uint32_t user_count, InferenceBatch& batch) const {
    const Device& device = *device_;
    auto entry_offsets = make_zeroed_array<int64_t>(device, user_count + 1);
    auto lane_offsets = make_zeroed_array<int64_t>(device, user_count + 1);
    auto cell_offsets = make_zeroed_array<int64_t>(device, user_count + 1);
    const DeviceArray<int32_t> known_token_counts(device, user_count);
    const BatchOffsets offsets{entry_offsets.data(), lane_offsets.data(), cell_offsets.data()};
    Device::launch(user_count,
                   ComputeUserSizes{model_, documents, offsets, known_token_counts.data()});
    const int64_t entry_count = scan_sizes(device, entry_offsets);
    const int64_t lane_count = scan_sizes(device, lane_offsets);
    const int64_t cell_count = scan_sizes(device, cell_offsets);
    const int64_t bytes = (20 + 12 * kVoteCount) * entry_count + 13 * lane_count + 4 * cell_count +
                          (16 + 8 * int64_t{membership_count_}) * user_count;
    if (bytes > max_batch_bytes_) {
      if (user_count > 1) return false;
      require_device_memory(device, bytes, "A user with " + std::to_string(entry_count) + " tokens",
                            "Remove the user");
    }

    const DeviceArray<UserRanges> users(device, user_count);
    const DeviceArray<uint32_t> entry_users(device, entry_count);
    const DeviceArray<IndexedValue> entries(device, entry_count);
    const DeviceArray<float> other_masses(device, entry_count);
    const DeviceArray<float> quotients(device, entry_count);
    const DeviceArray<uint32_t> group_users(device, lane_count / kLaneGroupSize);
    DeviceArray<Quad<int32_t>> candidates(device, lane_count / 4);
    const DeviceArray<Quad<float>> lane_alpha(device, lane_count / 4);
    const DeviceArray<Quad<float>> weights(device, lane_count / 4);
    const DeviceArray<Quad<float>> probabilities(device, cell_count / 4);
    const DeviceArray<IndexedValue> memberships(device, int64_t{user_count} * membership_count_);
    const InferenceState state{model_,
                               users.data(),
                               cell_offsets.data(),
                               entry_users.data(),
                               entries.data(),
                               other_masses.data(),
                               quotients.data(),
                               group_users.data(),
                               candidates.data(),
                               lane_alpha.data(),
                               weights.data(),
                               probabilities.data()};
    candidates.fill_bytes(0xff);
    Device::launch(user_count, InitializeUsers{state, documents, offsets});
    if (model_.topic_count > kLaneGroupSize) select_candidates(state, entry_count * kVoteCount);
    compute_weights(state, entry_count, lane_count);
    Device::launch(user_count, RankMemberships{state, membership_count_, memberships.data()});

    batch.known_token_counts.resize(user_count);
    batch.memberships.resize(memberships.size());
    known_token_counts.download(batch.known_token_counts.data());
    memberships.download(batch.memberships.data());
    return true;
  }

  void select_candidates(const InferenceState& state, int64_t vote_count) const {
    const DeviceArray<IndexedValue> votes(*device_, vote_count);
    const DeviceArray<int32_t> keys(*device_, vote_count);
    Device::launch(vote_count, WriteVotes{state, votes.data()});
    Device::launch(vote_count, SumVotes{state, votes.data(), keys.data()});
    Device::launch(vote_count, SelectCandidates{state, keys.data()});
  }

  static void compute_weights(const InferenceState& state, int64_t entry_count,
                              int64_t lane_count) {
    Device::launch(lane_count, InitializeWeights{state});
    Device::launch(entry_count, ComputeProbabilities{state});
    for (int step = 0; step < kEmStepCount; ++step) {
      Device::launch(entry_count, ComputeQuotients{state});
      Device::launch(lane_count / 4, UpdateWeights{state});
    }
  }

  const Device* device_;
  uint32_t membership_count_;
  int64_t max_batch_bytes_ = 0;
  ModelView model_{};

  DeviceArray<TokenRecord> tokens_;
  DeviceArray<IndexedValue> sparse_;
  DeviceArray<float> dense_;
  DeviceArray<float> scales_;
  DeviceArray<float> alpha_;
  DeviceArray<int32_t> topics_by_alpha_;
  DeviceArray<int32_t> codes_;
};

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
