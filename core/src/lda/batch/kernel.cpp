#include "lda/batch/kernel.hpp"

#include <algorithm>

#include "adsegment/common/interrupt.hpp"
#include "common/prefetch.hpp"
#include "lda/batch/exp_digamma.hpp"

namespace adsegment::lda::batch {
namespace {

// Tokens are processed in groups of this size, which shares loads and hides the latency of the
// sums.
constexpr Index kTokenGroupSize = 4;
// The length of the row prefix to prefetch. The hardware prefetcher loads the remainder.
constexpr Index kPrefetchedFloats = Index{10} * kLaneCount;

void prefetch_row(const float* row, Index width) {
  for (Index lane = 0; lane < std::min(width, kPrefetchedFloats); lane += kLaneCount)
    prefetch_cache_line(row + lane);
}

}  // namespace

Kernel::Kernel(Index width, SimdLevel level) : width_(width), simd_level_(level), sums_(width) {}

void Kernel::transform_rows(const WordWeights& counts, Block words, float* output) const {
  dispatch_simd(simd_level_, [&](auto simd_width) {
    using Lanes = SimdVector<simd_width>;
    for (Index word = words.begin; word < words.end; ++word) {
      prefetch_row(counts.get_row(std::min(word + 2, words.end - 1)), width_);
      const float* row = counts.get_row(word);
      for (Index lane = 0; lane < width_; lane += kLaneCount) {
        compute_exp_digamma(Lanes::load(row + lane) * counts.factor + counts.offset)
            .store(output + word * width_ + lane);
      }
    }
  });
}

// Writes q_dw to `quotients_` and returns their sum. If `kAccumulates`, also writes the sum over i
// of `quotients_[i]` * `rows_[i]` to `sums_`.
template <class Lanes, bool kAccumulates>
float Kernel::compute_quotients(const WordWeights& weights, const float* topic_factors) {
  const Index width = width_;
  float* const sums = sums_.data();
  Lanes factor_sum = Lanes::broadcast(0);
  for (Index lane = 0; lane < width; lane += kLaneCount) {
    factor_sum = factor_sum + Lanes::load(topic_factors + lane);
    if (kAccumulates) Lanes::broadcast(0).store(sums + lane);
  }
  const float offset_term = weights.offset * sum_lanes(factor_sum);
  Float4 total{};
  for (Index first = 0; first < std::ssize(rows_); first += kTokenGroupSize) {
    const float* const a = rows_[first];
    const float* const b = rows_[first + 1];
    const float* const c = rows_[first + 2];
    const float* const d = rows_[first + 3];
    Lanes dot_a = Lanes::broadcast(0);
    Lanes dot_b = dot_a;
    Lanes dot_c = dot_a;
    Lanes dot_d = dot_a;
    for (Index lane = 0; lane < width; lane += kLaneCount) {
      const Lanes topic_factor = Lanes::load(topic_factors + lane);
      dot_a = dot_a + Lanes::load(a + lane) * topic_factor;
      dot_b = dot_b + Lanes::load(b + lane) * topic_factor;
      dot_c = dot_c + Lanes::load(c + lane) * topic_factor;
      dot_d = dot_d + Lanes::load(d + lane) * topic_factor;
    }
    Float4 quotients;
    std::memcpy(&quotients, &counts_[first], sizeof(quotients));
    quotients /= sum_four_vectors(dot_a, dot_b, dot_c, dot_d) * weights.factor + offset_term;
    std::memcpy(&quotients_[first], &quotients, sizeof(quotients));
    total += quotients;
    for (Index lane = 0; kAccumulates && lane < width; lane += kLaneCount) {
      const Lanes left =
          Lanes::load(a + lane) * quotients[0] + Lanes::load(b + lane) * quotients[1];
      const Lanes right =
          Lanes::load(c + lane) * quotients[2] + Lanes::load(d + lane) * quotients[3];
      (Lanes::load(sums + lane) + (left + right)).store(sums + lane);
    }
  }
  return sum_lanes(total);
}

template <class Lanes>
void Kernel::fit_user(const WordWeights& weights, const float* alpha, Index step_count,
                      float* topic_factors) {
  const Index width = width_;
  const float* const sums = sums_.data();
  for (Index lane = 0; lane < width; lane += kLaneCount)
    Lanes::load(weights.scales + lane).store(topic_factors + lane);
  for (Index step = 0; step < step_count; ++step) {
    if (step % 32 == 31) check_interrupt();
    const float offset_term =
        weights.offset * compute_quotients<Lanes, true>(weights, topic_factors);
    for (Index lane = 0; lane < width; lane += kLaneCount) {
      const Lanes expected_counts = Lanes::load(topic_factors + lane) *
                                    (Lanes::load(sums + lane) * weights.factor + offset_term);
      (compute_exp_digamma(expected_counts + Lanes::load(alpha + lane)) *
       Lanes::load(weights.scales + lane))
          .store(topic_factors + lane);
    }
  }
  compute_quotients<Lanes, false>(weights, topic_factors);
}

void Kernel::fit_users(const Batch& batch, Block users, const WordWeights& weights,
                       const float* alpha, Index step_count, UserFits& fits) {
  for (Index user = users.begin; user < users.end; ++user) {
    const std::span<const Batch::Entry> entries = batch.by_user[user];
    const Index padded_length =
        (std::ssize(entries) + kTokenGroupSize - 1) / kTokenGroupSize * kTokenGroupSize;
    rows_.resize(padded_length);
    counts_.resize(padded_length);
    quotients_.resize(padded_length);
    for (Index i = 0; i < padded_length; ++i) {
      rows_[i] = weights.get_row(entries[std::min(i, std::ssize(entries) - 1)].word);
      counts_[i] = i < std::ssize(entries) ? entries[i].count : 0;
    }
    if (user + 1 < users.end) {
      for (const Batch::Entry next : batch.by_user[user + 1])
        prefetch_row(weights.get_row(next.word), width_);
    }
    dispatch_simd(simd_level_, [&, local_weights = weights](auto simd_width) {
      fit_user<SimdVector<simd_width>>(local_weights, alpha, step_count,
                                       &fits.topic_factors[user * width_]);
    });
    std::copy_n(quotients_.begin(), std::ssize(entries),
                &fits.quotients[batch.by_user.offsets[user]]);
  }
}

void Kernel::add_statistics(const Batch& batch, Block words, const WordWeights& weights,
                            const UserFits& fits, float rate, float* counts, float* totals) {
  std::fill_n(totals, width_, 0.0F);
  dispatch_simd(simd_level_, [&, width = width_, local_weights = weights, sums = sums_.data(),
                              rate](auto simd_width) {
    using Lanes = SimdVector<simd_width>;
    for (Index word = words.begin; word < words.end; ++word) {
      prefetch_row(counts + batch.token_by_word[std::min(word + 3, words.end - 1)] * width, width);
      const std::span<const Batch::Posting> postings = batch.by_word[word];
      // Most words have one posting, which needs no accumulation.
      const float* weighted_factors = &fits.topic_factors[postings[0].user * width];
      float quotient = fits.quotients[postings[0].entry_index];
      for (Index i = 1; i < std::ssize(postings); ++i) {
        const float* other_factors = &fits.topic_factors[postings[i].user * width];
        const float other_quotient = fits.quotients[postings[i].entry_index];
        for (Index lane = 0; lane < width; lane += kLaneCount) {
          (Lanes::load(weighted_factors + lane) * quotient +
           Lanes::load(other_factors + lane) * other_quotient)
              .store(sums + lane);
        }
        weighted_factors = sums;
        quotient = 1;
      }
      const float* row = local_weights.get_row(word);
      float* target = counts + batch.token_by_word[word] * width;
      for (Index lane = 0; lane < width; lane += kLaneCount) {
        const Lanes expected_counts =
            Lanes::load(weighted_factors + lane) * quotient *
            (Lanes::load(row + lane) * local_weights.factor + local_weights.offset);
        (Lanes::load(totals + lane) + expected_counts).store(totals + lane);
        (Lanes::load(target + lane) + expected_counts * rate).store(target + lane);
      }
    }
  });
}

}  // namespace adsegment::lda::batch
