#include "lda/inference.hpp"

#include <algorithm>
#include <numeric>

#include "adsegment/common/interrupt.hpp"
#include "adsegment/common/limits.hpp"
#include "common/key_sort.hpp"
#include "common/prefetch.hpp"
#include "lda/inference_constants.hpp"

namespace adsegment::lda {
namespace {

static_assert(kTopicMask == kMaxTopics - 1);

// Tokens are processed in groups of this size. The last group is padded with zero counts.
constexpr Index kTokenGroupSize = 4;

// Returns a key that increases with `membership.weight` and, for equal weights, decreases with
// `membership.topic`.
std::uint64_t encode_sort_key(Membership membership) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &membership.weight, sizeof(bits));
  return std::uint64_t{bits} << 32 | ~static_cast<std::uint32_t>(membership.topic);
}

Membership decode_sort_key(std::uint64_t key) {
  Membership membership{static_cast<std::int32_t>(~static_cast<std::uint32_t>(key)), 0};
  const auto bits = static_cast<std::uint32_t>(key >> 32);
  std::memcpy(&membership.weight, &bits, sizeof(bits));
  return membership;
}

template <int kWidth>
void clear_row(float* row, Index width) {
  for (Index lane = 0; lane < width; lane += kLaneCount)
    SimdVector<kWidth>::broadcast(0).store(row + lane);
}

}  // namespace

Inference::Inference(const TokenTable& table, SimdLevel level)
    : table_(&table),
      simd_level_(level),
      votes_(table.get_topic_count()),
      keys_(pad_to_lanes(table.get_topic_count()) + kLaneCount),
      sorted_keys_(table.get_topic_count()),
      lane_by_topic_(table.get_topic_count(), -1),
      scales_(pad_to_lanes(table.get_topic_count())),
      alpha_(scales_.size()),
      weights_(scales_.size()),
      sums_(scales_.size() + 1) {}

// Writes to `keys_` one key per topic that received a vote, and returns the key count.
Index Inference::count_votes() {
  Index voted_topic_count = 0;
  for (const auto [code, count] : tokens_) {
    const TokenTable::Token& token = table_->tokens[code];
    for (int i = 0; i < TokenTable::kVoteCount; ++i) {
      float& votes = votes_[token.topics[i]];
      keys_[voted_topic_count] = token.topics[i];
      voted_topic_count += votes > 0 ? 0 : 1;
      votes += count * static_cast<float>(token.votes[i]);
    }
  }
  for (Index i = 0; i < voted_topic_count; ++i) {
    std::int32_t bits = 0;
    std::memcpy(&bits, &votes_[keys_[i]], sizeof(bits));
    votes_[keys_[i]] = 0;
    keys_[i] = (bits & ~kTopicMask) | (kTopicMask - keys_[i]);
  }
  return voted_topic_count;
}

template <int kWidth>
void Inference::select_candidate_topics(Index voted_topic_count) {
  sort_keys<kWidth>(keys_.data(), voted_topic_count, sorted_keys_.data());
  candidates_.resize(std::min(voted_topic_count, width_));
  for (Index lane = 0; lane < std::ssize(candidates_); ++lane) {
    candidates_[lane] = kTopicMask - (sorted_keys_[voted_topic_count - 1 - lane] & kTopicMask);
  }
}

template <int kWidth>
void Inference::assign_candidate_lanes() {
  const Index length = std::ssize(tokens_);
  const Index width = std::min({pad_to_lanes(table_->get_topic_count()),
                                kLaneCount * (1 + length / kTokensPerLaneGroup),
                                pad_to_lanes(kMaxCellCount / length + 1)});
  const bool uses_all_topics = width >= table_->get_topic_count();
  if (std::exchange(width_, width) == width && uses_all_topics) return;
  for (const std::int32_t topic : candidates_) lane_by_topic_[topic] = -1;
  if (uses_all_topics) {
    candidates_.resize(table_->get_topic_count());
    std::iota(candidates_.begin(), candidates_.end(), 0);
  } else {
    select_candidate_topics<kWidth>(count_votes());
  }
  clear_row<kWidth>(scales_.data(), width);
  clear_row<kWidth>(alpha_.data(), width);
  for (std::int32_t lane = 0; lane < std::ssize(candidates_); ++lane) {
    lane_by_topic_[candidates_[lane]] = lane;
    scales_[lane] = table_->scales[candidates_[lane]];
    alpha_[lane] = table_->alpha[candidates_[lane]];
  }
}

inline void Inference::prefetch_dense_counts(Code token) const {
  const TokenTable::Token& token_entry = table_->tokens[token];
  if (token_entry.size >= 0) return;
  const float* counts = &table_->dense_counts[token_entry.start * table_->get_topic_count()];
  for (const std::int32_t topic : candidates_) prefetch_cache_line(counts + topic);
}

// Writes the count of `token` in each candidate topic to `row`. Counts of non-candidates overwrite
// `row[-1]`, which must be writable.
template <int kWidth>
void Inference::gather_topic_counts(Code token, float* row) const {
  const TokenTable::Token& token_entry = table_->tokens[token];
  clear_row<kWidth>(row, width_);
  if (token_entry.size < 0) {
    const float* counts = &table_->dense_counts[token_entry.start * table_->get_topic_count()];
    for (Index lane = 0; lane < std::ssize(candidates_); ++lane)
      row[lane] = counts[candidates_[lane]];
  }
  for (Index i = 0; i < token_entry.size; ++i) {
    const TopicCount entry = table_->sparse_counts[token_entry.start + i];
    row[lane_by_topic_[entry.topic]] = entry.count;
  }
}

// Converts the counts in `row` to probabilities. Returns the prior mass of `token` in the
// non-candidate topics.
template <int kWidth>
float Inference::convert_to_probabilities(Code token, float* row) const {
  using Lanes = SimdVector<kWidth>;
  Lanes mass = Lanes::broadcast(0);
  for (Index lane = 0; lane < width_; lane += kLaneCount) {
    const Lanes probabilities =
        (Lanes::load(row + lane) + table_->eta) * Lanes::load(&scales_[lane]);
    probabilities.store(row + lane);
    mass = mass + probabilities * Lanes::load(&alpha_[lane]);
  }
  return std::ssize(candidates_) == table_->get_topic_count()
             ? 0
             : std::max(table_->tokens[token].prior_mass - sum_lanes(mass), 0.0F);
}

template <int kWidth, Index kFixedWidth>
void Inference::run_em_steps() {
  using GroupVector = SimdVector<kMinRegisterWidth, kTokenGroupSize>;
  using Lanes = SimdVector<kWidth>;
  const Index width = kFixedWidth > 0 ? kFixedWidth : width_;
  const float* const rows = probabilities_.data() + kLaneCount;
  float local_weights[kLaneCount];
  float local_sums[kLaneCount];
  float* const weights = kFixedWidth > 0 ? local_weights : weights_.data();
  float* const sums = kFixedWidth > 0 ? local_sums : sums_.data();
  std::copy_n(alpha_.data(), width, weights);
  Float4 non_candidate_counts{};
  for (int step = 0; step < kEmStepCount; ++step) {
    std::fill_n(sums, width, 0.0F);
    non_candidate_counts = Float4{};
    for (Index first = 0; first < std::ssize(counts_); first += kTokenGroupSize) {
      const float* const group_rows = rows + first * width;
      const auto compute_weighted_row = [&](Index i) {
        const float* row = group_rows + i * width;
        Lanes sum = Lanes::load(row) * Lanes::load(weights);
        for (Index lane = kLaneCount; lane < width; lane += kLaneCount) {
          sum = sum + Lanes::load(row + lane) * Lanes::load(weights + lane);
        }
        return sum;
      };
      const Float4 masses = GroupVector::load(&non_candidate_masses_[first]).v;
      const Float4 quotients = GroupVector::load(&counts_[first]).v /
                               (sum_four_vectors(compute_weighted_row(0), compute_weighted_row(1),
                                                 compute_weighted_row(2), compute_weighted_row(3)) +
                                masses);
      non_candidate_counts += quotients * masses;
      for (Index lane = 0; lane < width; lane += kLaneCount) {
        const auto compute_contribution = [&](Index i) {
          return Lanes::load(group_rows + i * width + lane) * quotients[i];
        };
        (Lanes::load(sums + lane) + ((compute_contribution(0) + compute_contribution(1)) +
                                     (compute_contribution(2) + compute_contribution(3))))
            .store(sums + lane);
      }
    }
    for (Index lane = 0; lane < width; lane += kLaneCount) {
      (Lanes::load(sums + lane) * Lanes::load(weights + lane) + Lanes::load(&alpha_[lane]))
          .store(weights + lane);
    }
  }
  std::copy_n(weights, kFixedWidth, weights_.data());
  Lanes candidate_alpha = Lanes::broadcast(0);
  for (Index lane = 0; lane < width; lane += kLaneCount)
    candidate_alpha = candidate_alpha + Lanes::load(&alpha_[lane]);
  const float non_candidate_alpha = table_->alpha_sum - sum_lanes(candidate_alpha);
  non_candidate_scale_ = non_candidate_alpha > 1e-5F * table_->alpha_sum
                             ? 1 + sum_lanes(non_candidate_counts) / non_candidate_alpha
                             : 1;
}

void Inference::prefetch_document(std::span<const audience::TokenCount> document) const {
  for (const audience::TokenCount entry : document)
    prefetch_cache_line(table_->tokens.data() + std::max(entry.token, 0));
}

Index Inference::fit(std::span<const audience::TokenCount> document) {
  if (std::ssize(document) > kTokensPerLaneGroup * 8) check_interrupt();
  tokens_.resize(std::ssize(document));
  Index known_count = 0;
  float total = table_->alpha_sum;
  for (const audience::TokenCount entry : document) {
    if (!table_->is_known_token(entry.token)) continue;
    const TokenTable::Token& token = table_->tokens[entry.token];
    prefetch_cache_line(&table_->sparse_counts[token.start]);
    prefetch_cache_line(&table_->sparse_counts[token.start + std::max(token.size - 1, 0)]);
    tokens_[known_count] = {entry.token, get_token_weight(entry, table_->weighting)};
    total += tokens_[known_count++].count;
  }
  tokens_.resize(known_count);
  if (known_count == 0) return 0;
  total_weight_ = total;
  const Index padded_length =
      (known_count + kTokenGroupSize - 1) / kTokenGroupSize * kTokenGroupSize;
  counts_.resize(padded_length);
  non_candidate_masses_.resize(padded_length);
  dispatch_simd(simd_level_, [this, known_count, padded_length](auto simd_width) {
    assign_candidate_lanes<simd_width>();
    probabilities_.resize(kLaneCount + padded_length * width_);
    float* const rows = probabilities_.data() + kLaneCount;
    for (const audience::TokenCount entry : tokens_) prefetch_dense_counts(entry.token);
    // Iterates in reverse because gathering a row overwrites the last element of the previous row.
    for (Index i = known_count - 1; i >= 0; --i)
      gather_topic_counts<simd_width>(tokens_[i].token, rows + i * width_);
    for (Index i = 0; i < known_count; ++i) {
      counts_[i] = tokens_[i].count;
      non_candidate_masses_[i] =
          convert_to_probabilities<simd_width>(tokens_[i].token, rows + i * width_);
    }
    for (Index i = known_count; i < padded_length; ++i) {
      counts_[i] = 0;
      non_candidate_masses_[i] = 1;
      clear_row<simd_width>(rows + i * width_, width_);
    }
    width_ == kLaneCount ? run_em_steps<simd_width, kLaneCount>() : run_em_steps<simd_width, 0>();
  });
  return known_count;
}

std::span<const Membership> Inference::get_top_topics(Index n) {
  if (n > kLaneCount) check_interrupt();
  top_topics_.resize(candidates_.size());
  for (Index lane = 0; lane < std::ssize(candidates_); ++lane) {
    top_topics_[lane] = {candidates_[lane], weights_[lane] / total_weight_};
  }
  for (const std::int32_t topic : table_->topics_by_descending_alpha) {
    if (std::ssize(top_topics_) == std::ssize(candidates_) + n) break;
    if (lane_by_topic_[topic] < 0)
      top_topics_.push_back({topic, table_->alpha[topic] * non_candidate_scale_ / total_weight_});
  }
  n = std::min(n, std::ssize(top_topics_));
  if (n == 1) {
    // A branchless maximum over the keys avoids branch mispredictions.
    std::uint64_t max_key = 0;
    for (const Membership membership : top_topics_)
      max_key = std::max(max_key, encode_sort_key(membership));
    top_topics_[0] = decode_sort_key(max_key);
  } else {
    std::partial_sort(
        top_topics_.begin(), top_topics_.begin() + n, top_topics_.end(),
        [](Membership a, Membership b) { return encode_sort_key(a) > encode_sort_key(b); });
  }
  return std::span(top_topics_).first(n);
}

double Inference::compute_token_probability(Code token) {
  float* const row = sums_.data() + 1;
  gather_topic_counts<kMinRegisterWidth>(token, row);
  double mass = convert_to_probabilities<kMinRegisterWidth>(token, row) * non_candidate_scale_;
  for (Index lane = 0; lane < width_; ++lane) mass += row[lane] * weights_[lane];
  return mass / total_weight_;
}

}  // namespace adsegment::lda
