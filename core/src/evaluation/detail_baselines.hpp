// The totals against which a held-out user's clicks and cost are compared, for a log with cost,
// strata or times. They depend on the folds but not on any segmentation.
#pragma once

#include <cstdint>

#include "audience/strata.hpp"
#include "evaluation/folds.hpp"

namespace adsegment::evaluation {

enum Period : std::uint8_t { kWholePeriod, kFirstHalf, kSecondHalf, kPeriodCount };

// The totals of one ad, stratum, fold and period.
struct GroupTotals {
  double impressions = 0;
  double clicks = 0;
  double cost = 0;
  double squared_impressions = 0;

  GroupTotals& operator+=(const GroupTotals& other) {
    return *this = {impressions + other.impressions, clicks + other.clicks, cost + other.cost,
                    squared_impressions + other.squared_impressions};
  }
};

// Returns the impressions and clicks of `detail` in `period`, and its cost for kWholePeriod.
GroupTotals get_period_totals(const audience::ExposureDetail& detail, int period);

struct DetailBaselines {
  audience::EventSchema schema;
  Index fold_count = 0;
  // The offsets by which segments and scores are fitted. Its index numbers the pairs of `totals`.
  audience::OffsetModel offsets;
  Array<GroupTotals> totals;

  int get_period_count() const { return schema.has_halves() ? kPeriodCount : 1; }
  Index get_group_index(Index pair, Index fold, int period) const {
    return (pair * fold_count + fold) * get_period_count() + period;
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("schema", self.schema);
    visit("fold_count", self.fold_count);
    visit("offsets", self.offsets);
    visit("totals", self.totals);
  }
};

// Returns empty baselines if `events` has no details. If `is_per_cost`, the offsets compare clicks
// per unit of cost.
DetailBaselines compute_detail_baselines(const partition::Partitioned<audience::Events>& events,
                                         const audience::EventSummary& summary,
                                         FoldOptions fold_options, bool is_per_cost,
                                         const Context& context);

// Like index_events_by_fold(), and attaches `baselines` and the offsets that they define.
FoldedEvents index_events_by_fold(const audience::Events& events, FoldOptions fold_options,
                                  const DetailBaselines& baselines, const Context& context);

// Replaces `log.offsets` with those of `model`.
void set_offsets(FoldedEvents& log, const audience::OffsetModel& model, const Context& context);

}  // namespace adsegment::evaluation
