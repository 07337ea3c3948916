// Computes the result of every cap, in three phases: accumulate, merge and finalize.
#pragma once

#include <vector>

#include "capping/replay/breakdown.hpp"
#include "capping/replay/intervals.hpp"

namespace adsegment::capping {

// The highest finite cap in a curve. The last row of a curve is kNoCap.
constexpr Index kMaxCurveCap = 10'000;

// Returns the index of the increment for `cap`. The last index aggregates all caps above
// kMaxCurveCap.
inline Index get_increment_index(Index cap) { return std::min(cap, kMaxCurveCap + 1); }

// Returns one sum per group of `by`, whose increments are indexed by get_increment_index().
KeyedSums<ReplaySum> accumulate_curves(const PartitionedLog& log, const ReplayOptions& options,
                                       const Breakdown& by, const Context& context);

// For each group, one row per cap from 1 to the lowest that equals no cap, then a row for kNoCap.
struct Curves {
  std::vector<Index> groups;
  std::vector<double> caps;
  std::vector<ReplayResult> rows;

  // Returns `group_labels`, which have one row per group, with one row per row of the curves.
  Features expand_labels(const Features& group_labels) const;
};

// Throws if curves with `row_count` rows would exceed the available memory.
void require_curve_memory(Index row_count);
Curves finalize_curves(const std::vector<ReplaySum>& sums, const ReplayOptions& options,
                       const Breakdown& by);

Table make_curve_table(const Curves& curves, const Features& group_labels,
                       const ReplayOptions& options);

}  // namespace adsegment::capping
