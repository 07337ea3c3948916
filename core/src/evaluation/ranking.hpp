#pragma once

#include <vector>

#include "common/simd.hpp"
#include "evaluation/prior.hpp"

namespace adsegment::evaluation {

// A segment's interval of cumulative reach when an ad's segments are sorted by descending posterior
// CTR. `start` is the expected impression share of the higher-ranked segments; `share` is the
// width.
struct ReachInterval {
  float start;
  float share;
};

// Ranks all segments for one ad per call, at a cost determined by the ad's cell count. Segments
// without a cell keep their prior order and relative shares.
class SegmentRanker {
 public:
  explicit SegmentRanker(const SegmentPrior& prior);

  // Returns one interval per element of `cells`, valid until the next call. Ties go to the higher
  // prior ratio, then to the lower label.
  const std::vector<ReachInterval>& rank(std::span<const Cell> cells);

 private:
  struct Entry {
    double ratio;
    std::int32_t prior_rank;
    std::int32_t cell_index;

    bool is_before(const Entry& other) const {
      return ratio > other.ratio || (ratio == other.ratio && prior_rank < other.prior_rank);
    }
  };

  // A bitmap of the 64 prior ranks at which the ad has a cell, and the count of bits in earlier
  // words.
  struct RankBitmapWord {
    std::uint64_t bits;
    Index preceding_count;
  };

  template <int kWidth>
  void sort_entries();
  void count_preceding_priors();
  void accumulate_cell_shares();

  const SegmentPrior* prior_;
  SimdLevel simd_level_ = get_simd_level();
  // Indexed by segment.
  std::vector<std::int32_t> prior_ranks_;
  // Indexed by prior rank.
  std::vector<double> ratios_;
  std::vector<double> shares_;
  std::vector<double> cumulative_shares_;

  std::vector<RankBitmapWord> cell_rank_bitmap_;
  // Element n is the total overall share of the ad's first n cells in prior rank order.
  std::vector<double> cumulative_cell_shares_;
  std::vector<Entry> unsorted_entries_;
  std::vector<Entry> entries_;
  std::vector<std::int32_t> keys_;
  std::vector<std::int32_t> sorted_keys_;
  std::vector<double> predicted_shares_;
  std::vector<ReachInterval> intervals_;
};

}  // namespace adsegment::evaluation
