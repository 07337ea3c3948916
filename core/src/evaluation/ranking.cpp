#include "evaluation/ranking.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include "common/key_sort.hpp"
#include "common/sequence.hpp"

namespace adsegment::evaluation {

SegmentRanker::SegmentRanker(const SegmentPrior& prior)
    : prior_(&prior),
      prior_ranks_(prior.ratios.size()),
      cumulative_shares_{0},
      cell_rank_bitmap_(std::ssize(prior_ranks_) / 64 + 1),
      keys_(pad_to_lanes(std::ssize(prior_ranks_))),
      sorted_keys_(kMaxRankSortSize) {
  std::vector<std::int32_t> order(prior.ratios.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return prior.ratios[a] > prior.ratios[b]; });
  for (const std::int32_t segment : order) {
    prior_ranks_[segment] = static_cast<std::int32_t>(ratios_.size());
    ratios_.push_back(prior.ratios[segment]);
    shares_.push_back(prior.shares.impression_shares[segment]);
    cumulative_shares_.push_back(cumulative_shares_.back() + shares_.back());
  }
}

// Sorts approximately by integer keys that pack a quantized ratio and a cell index, then exactly by
// insertion sort.
template <int kWidth>
void SegmentRanker::sort_entries() {
  const Index size = std::ssize(unsorted_entries_);
  entries_.resize(size);
  if (size > kMaxRankSortSize) {
    entries_ = unsorted_entries_;
    std::sort(entries_.begin(), entries_.end(),
              [](const Entry& a, const Entry& b) { return a.is_before(b); });
    return;
  }
  double min_ratio = HUGE_VAL;
  double max_ratio = 0;
  for (const Entry& entry : unsorted_entries_) {
    min_ratio = std::min(min_ratio, entry.ratio);
    max_ratio = std::max(max_ratio, entry.ratio);
  }
  const double quantization_scale = 0x1p21 / (max_ratio - min_ratio + 1e-15);
  for (Index i = 0; i < size; ++i) {
    keys_[i] = static_cast<std::int32_t>(
        static_cast<Index>((max_ratio - unsorted_entries_[i].ratio) * quantization_scale) *
            kMaxRankSortSize +
        i);
  }
  sort_keys<kWidth>(keys_.data(), size, sorted_keys_.data());
  for (Index i = 0; i < size; ++i) {
    const Entry entry = unsorted_entries_[sorted_keys_[i] % kMaxRankSortSize];
    Index index = i;
    for (; index > 0 && entry.is_before(entries_[index - 1]); --index)
      entries_[index] = entries_[index - 1];
    entries_[index] = entry;
  }
}

// Writes to `keys_` the number of segment priors that precede each entry. The binary searches are
// interleaved to hide load latency.
void SegmentRanker::count_preceding_priors() {
  const Index entry_count = std::ssize(entries_);
  std::int32_t* const lower_bounds = keys_.data();
  std::fill_n(lower_bounds, entry_count, 0);
  const auto advance_searches = [&](std::int32_t step) {
    const double* const probes = ratios_.data() + step - 1;
    for (Index i = 0; i < entry_count; ++i)
      lower_bounds[i] +=
          step & -static_cast<std::int32_t>(probes[lower_bounds[i]] > entries_[i].ratio);
  };
  for (auto size = static_cast<std::int32_t>(ratios_.size()); size > 1; size -= size / 2)
    advance_searches(size / 2);
  advance_searches(1);
  // Among equal ratios, the lower prior rank comes first.
  for (Index i = 0; i < entry_count; ++i) {
    const Entry& entry = entries_[i];
    if (entry.prior_rank <= lower_bounds[i] || ratios_[lower_bounds[i]] != entry.ratio) continue;
    lower_bounds[i] = static_cast<std::int32_t>(std::upper_bound(ratios_.begin() + lower_bounds[i],
                                                                 ratios_.begin() + entry.prior_rank,
                                                                 entry.ratio, std::greater<>()) -
                                                ratios_.begin());
  }
}

void SegmentRanker::accumulate_cell_shares() {
  cumulative_cell_shares_.resize(unsorted_entries_.size() + 1);
  for (RankBitmapWord& word : cell_rank_bitmap_) word.bits = 0;
  for (const Entry& entry : unsorted_entries_)
    cell_rank_bitmap_[entry.prior_rank / 64].bits |= std::uint64_t{1} << (entry.prior_rank % 64);
  Index cell_count = 0;
  double sum = 0;
  for (Index word = 0; word < std::ssize(cell_rank_bitmap_); ++word) {
    cell_rank_bitmap_[word].preceding_count = cell_count;
    for_each_set_bit(cell_rank_bitmap_[word].bits, [&](Index bit) {
      sum += shares_[word * 64 + bit];
      cumulative_cell_shares_[++cell_count] = sum;
    });
  }
}

const std::vector<ReachInterval>& SegmentRanker::rank(std::span<const Cell> cells) {
  const AdTotals ad = compute_training_totals(cells);
  const double scale = prior_->shares.predict(cells, ad, predicted_shares_);
  unsorted_entries_.resize(std::ssize(cells));
  intervals_.resize(std::ssize(cells));
  dispatch_simd(simd_level_, [&](auto width) {
    for (std::int32_t i = 0; i < std::ssize(cells); ++i)
      unsorted_entries_[i] = {prior_->compute_posterior_ratio(cells[i], ad),
                              prior_ranks_[cells[i].segment], i};
    sort_entries<width>();
    count_preceding_priors();
    accumulate_cell_shares();
    double observed_share = 0;
    for (Index i = 0; i < std::ssize(cells); ++i) {
      const Index preceding_prior_count = keys_[i];
      const RankBitmapWord& word = cell_rank_bitmap_[preceding_prior_count / 64];
      const std::uint64_t preceding_bits =
          word.bits & ((std::uint64_t{1} << (preceding_prior_count % 64)) - 1);
      const double unobserved_share =
          cumulative_shares_[preceding_prior_count] -
          cumulative_cell_shares_[word.preceding_count + std::popcount(preceding_bits)];
      const double share = predicted_shares_[entries_[i].cell_index];
      intervals_[entries_[i].cell_index] = {
          static_cast<float>(observed_share + scale * unobserved_share), static_cast<float>(share)};
      observed_share += share;
    }
  });
  return intervals_;
}

}  // namespace adsegment::evaluation
