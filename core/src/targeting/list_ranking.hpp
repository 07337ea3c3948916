// Ranks the lists (see tiers.hpp) for each ad, from training users only.
//
// A list's click rate for an ad is the product of the ad's rate, the list's ratio over all ads, the
// ratio of the ad and segment, and the ratio of the ad and list. Each ratio has a gamma prior whose
// strength is fitted by marginal likelihood, so a segment's tiers share what their clicks say about
// the ad. A list's share of the ad's impressions is its segment's share times its tier's part.
#pragma once

#include <array>
#include <vector>

#include "evaluation/ranking.hpp"
#include "targeting/tiers.hpp"

namespace adsegment::targeting {

struct RankedList {
  evaluation::Counts counts;
  // The predicted click rate per unit of offset, divided by the ad's.
  double ratio = 0;
  evaluation::ReachInterval interval{};
};

class ListRanker {
 public:
  // `segments` holds each user's segment, from 0 to `k`.
  ListRanker(const evaluation::FoldedEvents& log, Index held_out_fold, Index k,
             const Array<lda::Label>& segments, const TierFit& tiers, const Context& context);

  // Returns every list, by list index.
  std::vector<RankedList> rank_lists(Index ad) const;

 private:
  // Calls `visit(cells, expected clicks of each)` for each segment that has a cell for `ad`.
  template <class Visit>
  void for_each_segment(Index ad, const Visit& visit) const;
  void fit_list_ratios();
  void fit_strengths();
  void predict_shares(Index ad, std::vector<RankedList>& lists) const;

  evaluation::Cells segment_cells_;
  evaluation::Cells list_cells_;
  evaluation::SharePrior segment_shares_;
  // By list: its ratio over all ads, and its part of its segment's impressions.
  std::vector<double> ratios_;
  std::vector<double> tier_shares_;
  double segment_strength_ = 0;
  double list_strength_ = 0;
};

}  // namespace adsegment::targeting
