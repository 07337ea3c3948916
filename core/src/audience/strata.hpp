// The (ad, stratum) pairs of a log, and the offsets that remove the effect of stratum or cost from
// the comparison of users' click rates.
#pragma once

#include <vector>

#include "audience/partitioned_audience.hpp"

namespace adsegment::audience {

// Numbers the (ad, stratum) pairs that occur in any partition. A log without strata has one pair
// per ad.
struct StratumIndex {
  Dictionary ads;
  Dictionary strata;
  // Ad code * `strata.size()` + stratum code, ascending.
  Array<Index> keys;

  Index size() const { return keys.size(); }
  Index get_ad(Index pair) const { return keys[pair] / strata.size(); }
  Index get_stratum(Index pair) const { return keys[pair] % strata.size(); }
  // Returns the pair of each item of `events.details`.
  Array<Code> find_pairs(const Events& events, const Context& context) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("ads", self.ads);
    visit("strata", self.strata);
    visit("keys", self.keys);
  }
};

// `events` must have details, and `summary` must describe all of its partitions.
StratumIndex build_stratum_index(const partition::Partitioned<Events>& events,
                                 const EventSummary& summary, const Context& context);

// An exposure's offset is proportional, within its ad, to the clicks expected of an average user:
// its impressions or its cost, times the relative click rate of their strata. An ad's offsets sum
// to its impressions.
struct OffsetModel {
  StratumIndex index;
  bool is_per_cost = false;
  // By pair: the offset of one impression or, if `is_per_cost`, of one unit of cost. Empty if every
  // offset equals the impression count.
  Array<double> multipliers;
  // By ad: the cost of one unit of offset. Empty unless `is_per_cost`.
  Array<double> unit_costs;

  // Returns one offset per item of `events.by_user`, or none if `multipliers` is empty.
  Array<float> compute_offsets(const Events& events, const Context& context) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("index", self.index);
    visit("is_per_cost", self.is_per_cost);
    visit("multipliers", self.multipliers);
    visit("unit_costs", self.unit_costs);
  }
};

// Fits each pair's click rate as the product of an ad effect, a stratum effect and a shrunk
// interaction. `is_per_cost` requires a positive total cost.
OffsetModel fit_offset_model(const partition::Partitioned<Events>& events, StratumIndex index,
                             bool is_per_cost, const Context& context);

}  // namespace adsegment::audience
