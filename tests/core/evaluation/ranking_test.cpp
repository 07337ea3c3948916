#include "evaluation/ranking.hpp"

#include <numeric>

#include "common/random.hpp"
#include "support.hpp"

namespace adsegment::evaluation {
namespace {

constexpr int kSegmentCount = 12;

TEST(Ranker, MatchesFullSortOfSegments) {
  for (int seed = 0; seed < 200; ++seed) {
    RandomStream random(mix_bits(seed));
    SegmentPrior prior{{}, 2, {Numbers(kSegmentCount, 1.0 / kSegmentCount), 30}};
    std::vector<Cell> all_cells;
    std::vector<Cell> observed_cells;
    for (lda::Label segment = 0; segment < kSegmentCount; ++segment) {
      prior.ratios.push_back(0.5 * static_cast<double>(1 + random.draw_index(4)));
      const auto user_count =
          static_cast<std::int32_t>(random.draw_index(3) * (segment == 3 ? 20 : 1));
      all_cells.push_back({segment,
                           user_count,
                           {Index{2} * user_count, random.draw_index(user_count + 1)},
                           {},
                           4.0 * user_count});
      if (user_count > 0 || random.draw_index(2) == 0) observed_cells.push_back(all_cells.back());
    }
    const AdTotals ad = compute_training_totals({all_cells.data(), kSegmentCount});
    Numbers shares;
    prior.shares.predict({all_cells.data(), kSegmentCount}, ad, shares);
    ASSERT_NEAR(std::accumulate(shares.begin(), shares.end(), 0.0), 1, 1e-9);
    const auto make_sort_key = [&](const Cell& cell) {
      return std::tuple(-prior.compute_posterior_ratio(cell, ad), -prior.ratios[cell.segment],
                        cell.segment);
    };

    SegmentRanker ranker(prior);
    const std::vector<ReachInterval>& reach_intervals = ranker.rank(observed_cells);
    for (Index i = 0; i < std::ssize(observed_cells); ++i) {
      double preceding_share = 0;
      for (const Cell& other : all_cells)
        preceding_share +=
            make_sort_key(other) < make_sort_key(observed_cells[i]) ? shares[other.segment] : 0;
      ASSERT_NEAR(reach_intervals[i].start, preceding_share, 1e-6);
      ASSERT_NEAR(reach_intervals[i].share, shares[observed_cells[i].segment], 1e-6);
    }
  }
}

}  // namespace
}  // namespace adsegment::evaluation
