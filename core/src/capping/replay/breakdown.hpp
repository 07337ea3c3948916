// The grouping defined by the argument `by`, with codes that are consistent across partitions.
#pragma once

#include "capping/log/keyed_sums.hpp"
#include "capping/log/partitioned_log.hpp"

namespace adsegment::capping {

struct Breakdown {
  // Each feature has the levels of all partitions, and no rows.
  Features features;

  bool has_campaign() const;
  KeyedGroups group_pairs(const ImpressionLog& log, const Context& context) const;
  // Returns `features` with one row per key in `keys`.
  Features make_key_columns(const CodeColumns& keys) const;

  Breakdown& operator+=(const Breakdown& other);

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("features", self.features);
  }
};

Breakdown make_breakdown(const PartitionedLog& log, const Strings& by, const Context& context);

}  // namespace adsegment::capping
