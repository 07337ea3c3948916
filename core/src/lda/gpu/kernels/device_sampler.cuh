// Owns the sampler's device memory, and launches its kernels.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lda/gpu/kernels/count_histograms.cuh"
#include "lda/gpu/kernels/mean_counts.cuh"
#include "lda/gpu/kernels/setup_kernels.cuh"
#include "lda/gpu/kernels/sweep_kernels.cuh"

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

class DeviceSampler final : public Sampler {
 public:
  DeviceSampler(const Device& device, const DocumentsView& documents, const SamplerInput& input)
      : device_(&device),
        occurrence_offsets_(input.occurrence_offsets,
                            input.occurrence_offsets + input.user_count + 1) {
    require_memory(input, estimate_setup_bytes(input));
    state_.topic_count = static_cast<uint32_t>(input.topic_count);
    state_.round_count = static_cast<uint32_t>(input.round_count);
    allocate_topic_arrays(input);
    if (input.previous != nullptr) upload_previous_counts(*input.previous);
    build_occurrences(documents, input);
    const int64_t cell_count = assign_rows() * input.topic_count;
    require_memory(input, estimate_count_bytes(input, cell_count));
    word_topic_counts_ = make_zeroed_array<uint32_t>(device, cell_count);
    state_.word_topic_counts = word_topic_counts_.data();
    mean_counts_ = std::make_unique<MeanCounts>(device, state_, input.token_count, cell_count,
                                                input.averaged_sweep_count);

    activate_users(input.initial_user_count);
    for (uint32_t round = 0; round < state_.round_count; ++round) {
      const ApplyMoves apply_moves = make_apply_moves(round);
      Device::launch(apply_moves.position_count,
                     DrawInitialTopics{state_, apply_moves.first_position, input.initial_key});
      Device::launch(apply_moves.position_count, apply_moves);
    }
  }

  void activate_users(int64_t user_count) override {
    if (user_count <= active_user_count_) return;
    const uint32_t first = get_active_occurrence_count();
    active_user_count_ = static_cast<uint32_t>(user_count);
    Device::launch(get_active_occurrence_count() - first, ActivateOccurrences{state_, first});
  }

  void run_sweep(uint64_t key, const std::vector<double>& alpha, double eta) override {
    if (alpha != uploaded_alpha_) {
      alpha_.upload(std::vector<float>(alpha.begin(), alpha.end()).data());
      uploaded_alpha_ = alpha;
    }
    Device::launch(state_.topic_count, UpdateFactors{state_, parity_ ^= 1, eta});
    for (uint32_t round = 0; round < state_.round_count; ++round) {
      const ApplyMoves apply_moves = make_apply_moves(round);
      if (state_.previous.offsets != nullptr) {
        draw_topics<true>(apply_moves, key, eta);
      } else {
        draw_topics<false>(apply_moves, key, eta);
      }
      Device::launch(state_.topic_count + apply_moves.position_count,
                     FinishRound{apply_moves, parity_ ^= 1, eta});
    }
    Device::synchronize();
  }

  std::vector<CountFrequencies> compute_user_statistics() override {
    return compute_user_histograms(*device_, state_, active_user_count_);
  }
  WordStatistics compute_word_statistics() override {
    return compute_word_histogram(*device_, state_, get_active_occurrence_count());
  }
  std::vector<uint16_t> get_topics() override { return topics_by_word_.to_vector(); }

  void accumulate_counts() override { mean_counts_->add_sweep(); }
  void copy_mean_counts(int64_t* offsets,
                        const std::function<void*(int64_t)>& allocate_entries) override {
    mean_counts_->download(offsets, allocate_entries);
  }

 private:
  // An upper bound on the memory before the word-topic matrix is allocated. An occurrence takes 18
  // bytes of state, at most 8 in its user's list, and 17 while it is sorted.
  static int64_t estimate_setup_bytes(const SamplerInput& input) {
    const SparseRows* previous = input.previous != nullptr ? &input.previous->by_token : nullptr;
    return 43 * input.occurrence_offsets[input.user_count] + 40 * input.user_count +
           32 * input.token_count +
           (previous != nullptr ? 12 * previous->offsets[previous->row_count] : 0);
  }

  // The matrix and its sum, the rare words' topics in each averaged sweep, and the result, which
  // is taken to have at most one entry for each occurrence.
  static int64_t estimate_count_bytes(const SamplerInput& input, int64_t cell_count) {
    const int64_t occurrence_count = input.occurrence_offsets[input.user_count];
    const int64_t rare_count = std::min(occurrence_count, kMaxRareOccurrences * input.token_count);
    return 8 * cell_count + 2 * rare_count * input.averaged_sweep_count + 8 * occurrence_count +
           16 * input.token_count;
  }

  void require_memory(const SamplerInput& input, int64_t bytes) const {
    require_device_memory(*device_, bytes,
                          "Sampling " + std::to_string(occurrence_offsets_.back()) +
                              " tokens with `k` = " + std::to_string(input.topic_count),
                          "Lower `k` or `max_users`");
  }

  void allocate_topic_arrays(const SamplerInput& input) {
    // Each shard starts on its own cache line.
    state_.shard_stride = divide_up(state_.topic_count, 32U) * 32;
    total_shards_ =
        make_zeroed_array<uint32_t>(*device_, int64_t{kShardCount} * state_.shard_stride);
    alpha_ = {*device_, input.topic_count};
    factors_ = {*device_, input.topic_count};
    max_prior_bits_ = make_zeroed_array<uint32_t>(*device_, 2);
    const auto previous_word_count =
        static_cast<uint32_t>(input.previous != nullptr ? input.previous->known_token_count : 0);
    active_word_count_ = {*device_, 1, &previous_word_count};
    state_.total_shards = total_shards_.data();
    state_.alpha = alpha_.data();
    state_.factors = factors_.data();
    state_.max_prior_bits = max_prior_bits_.data();
    state_.active_word_count = active_word_count_.data();
  }

  void upload_previous_counts(const PreviousCounts& previous) {
    const SparseRows& rows = previous.by_token;
    previous_offsets_ = {*device_, rows.row_count + 1, rows.offsets};
    previous_entries_ = {*device_, rows.offsets[rows.row_count], rows.entries};
    previous_cumulative_ = {*device_, previous_entries_.size()};
    previous_totals_ = {*device_, state_.topic_count, previous.topic_totals};
    state_.previous = {previous_offsets_.data(), previous_entries_.data(),
                       previous_cumulative_.data(), previous_totals_.data()};
    Device::launch(rows.row_count,
                   AccumulatePreviousCounts{state_.previous, previous_cumulative_.data()});
  }

  void allocate_occurrence_arrays(const SamplerInput& input, int64_t quad_count) {
    const auto occurrence_count = static_cast<uint32_t>(occurrence_offsets_.back());
    // Each round starts on its own cache line.
    state_.round_stride = divide_up(occurrence_count, state_.round_count * 32) * 32;
    const int64_t position_count = int64_t{state_.round_count} * state_.round_stride;
    list_handles_ = {*device_, position_count};
    tokens_ = {*device_, position_count};
    word_order_indices_ = {*device_, position_count};
    moves_ = {*device_, position_count};
    moves_.fill_bytes(0xff);
    topics_by_word_ = {*device_, occurrence_count};
    topics_by_word_.fill_bytes(0xff);
    user_list_handles_ = {*device_, input.user_count};
    lists_ = make_zeroed_array<SlotQuad>(*device_, quad_count);
    words_ = make_zeroed_array<Word>(*device_, input.token_count);
    state_.list_handles = list_handles_.data();
    state_.tokens = tokens_.data();
    state_.word_order_indices = word_order_indices_.data();
    state_.moves = moves_.data();
    state_.topics_by_word = topics_by_word_.data();
    state_.user_list_handles = user_list_handles_.data();
    state_.lists = lists_.data();
    state_.words = words_.data();
  }

  void build_occurrences(const DocumentsView& documents, const SamplerInput& input) {
    const auto occurrence_count = static_cast<uint32_t>(occurrence_offsets_.back());
    const DeviceArray<int32_t> users(*device_, input.user_count, input.users);
    const DeviceArray<int64_t> offsets(*device_, input.user_count + 1, input.occurrence_offsets);
    auto list_offsets = make_zeroed_array<int64_t>(*device_, input.user_count + 1);
    Device::launch(input.user_count,
                   ComputeListSizes{offsets.data(), state_.topic_count, list_offsets.data()});
    allocate_occurrence_arrays(input, scan_sizes(*device_, list_offsets));

    DeviceArray<uint32_t> tokens(*device_, occurrence_count);
    DeviceArray<uint32_t> positions(*device_, occurrence_count);
    Device::launch(
        input.user_count,
        ExpandDocuments{state_, documents, users.data(), offsets.data(), list_offsets.data(),
                        input.uses_counts, tokens.data(), positions.data()});
    stable_sort_pairs(*device_, tokens, positions);
    Device::launch(occurrence_count,
                   FindWordRanges{state_, tokens.data(), positions.data(), occurrence_count});
  }

  // Returns the number of rows in the word-topic matrix.
  int64_t assign_rows() {
    auto rows = make_zeroed_array<int64_t>(*device_, words_.size() + 1);
    Device::launch(words_.size(), FlagFrequentWords{words_.data(), rows.data()});
    const int64_t row_count = scan_sizes(*device_, rows);
    Device::launch(words_.size(), AssignRows{words_.data(), rows.data()});
    return row_count;
  }

  uint32_t get_active_occurrence_count() const {
    return static_cast<uint32_t>(occurrence_offsets_[active_user_count_]);
  }

  // The active occurrences of a round are a prefix of its positions.
  ApplyMoves make_apply_moves(uint32_t round) const {
    return {state_, round * state_.round_stride,
            (get_active_occurrence_count() + state_.round_count - 1 - round) / state_.round_count};
  }

  template <bool kHasPrevious>
  void draw_topics(const ApplyMoves& round, uint64_t key, double eta) const {
    Device::launch(round.position_count,
                   DrawTopics<kHasPrevious>{state_, round.first_position, parity_,
                                            static_cast<float>(eta), key});
  }

  const Device* device_;
  std::vector<int64_t> occurrence_offsets_;
  std::vector<double> uploaded_alpha_;
  uint32_t active_user_count_ = 0;
  uint32_t parity_ = 0;
  SamplerState state_{};

  DeviceArray<uint32_t> list_handles_;
  DeviceArray<uint32_t> tokens_;
  DeviceArray<uint32_t> word_order_indices_;
  DeviceArray<Move> moves_;
  DeviceArray<uint32_t> user_list_handles_;
  DeviceArray<SlotQuad> lists_;
  DeviceArray<Word> words_;
  DeviceArray<uint16_t> topics_by_word_;
  DeviceArray<uint32_t> word_topic_counts_;
  DeviceArray<uint32_t> active_word_count_;
  DeviceArray<int64_t> previous_offsets_;
  DeviceArray<IndexedValue> previous_entries_;
  DeviceArray<float> previous_cumulative_;
  DeviceArray<double> previous_totals_;
  DeviceArray<uint32_t> total_shards_;
  DeviceArray<float> alpha_;
  DeviceArray<TopicFactors> factors_;
  DeviceArray<uint32_t> max_prior_bits_;
  std::unique_ptr<MeanCounts> mean_counts_;
};

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
