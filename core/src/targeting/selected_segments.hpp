#pragma once

#include <cmath>
#include <cstdint>
#include <tuple>
#include <vector>

#include "evaluation/cells.hpp"
#include "stats/mean.hpp"
#include "targeting/list_ranking.hpp"

namespace adsegment::targeting {

// A segment that a plan selects for an ad.
struct SelectedSegment {
  Index segment;
  // Observed impressions and clicks.
  evaluation::Counts counts;
  // Posterior mean and 95% interval.
  stats::Estimate ctr;
  // Expected share of the ad's impressions in the whole segment.
  double share;

  bool is_valid(Index k) const {
    const auto is_probability = [](double value) { return value >= 0 && value <= 1; };
    return segment >= 0 && segment <= k && counts.is_valid() && is_probability(ctr.value) &&
           is_probability(ctr.lower) && is_probability(ctr.upper) && share > 0 &&
           std::isfinite(share);
  }

  static constexpr std::tuple kStoredMembers{&SelectedSegment::segment, &SelectedSegment::counts,
                                             &SelectedSegment::ctr, &SelectedSegment::share};
};

// A list (see tiers.hpp) that a plan selects for an ad.
struct SelectedList {
  Index list;
  evaluation::Counts counts;
  // See RankedList.
  double ratio;
  double share;

  static constexpr std::tuple kStoredMembers{&SelectedList::list, &SelectedList::counts,
                                             &SelectedList::ratio, &SelectedList::share};
};

struct SegmentSelection {
  RaggedArray<SelectedSegment> segments;
  // Parallel to `segments.items`: the predicted clicks per unit of offset, divided by the ad's.
  Array<double> ratios;
};

// Returns each ad's top segments in rank order until their shares sum to `reach`. The ranking is
// the same as for a study's gains, with the offsets of `log`. The CTRs use those of `click_log`,
// which indexes the same events, or is null if it would equal `log`.
SegmentSelection select_segments(const evaluation::FoldedEvents& log,
                                 const evaluation::FoldedEvents* click_log,
                                 const Array<lda::Label>& labels, Index k, double reach,
                                 const Context& context);

// Returns each ad's top lists in rank order until their shares sum to `nominal_reach`. The shares
// are then scaled so that this sum is `reach`.
RaggedArray<SelectedList> select_lists(const ListRanker& ranker, Index ad_count, double reach,
                                       double nominal_reach, const Context& context);

}  // namespace adsegment::targeting
