// Names the method that earned most on held-out data. Caps are recommended only if a gain's entire
// interval is above zero, and never from very few clicks or mostly unmatched ones.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "capping/log/partitioned_log.hpp"
#include "common/format.hpp"
#include "common/statement.hpp"
#include "stats/mean.hpp"

namespace adsegment::capping {

// One row of the result of compare_caps().
struct ComparedMethod {
  std::string name;
  double profit;
  stats::Estimate gain;
};

// What a comparison rests on.
struct HeldOutEvidence {
  // The formatted time.
  std::string split;
  Index held_out_click_count = 0;
  // Of the whole log.
  Index matched_click_count = 0;
  Index unmatched_click_count = 0;
  // The column "note" of the comparison, or empty.
  std::string note;
};

HeldOutEvidence collect_evidence(const PartitionedLog& log, double split, std::string note,
                                 const Context& context);

// Returns the index of the method to use, or nothing if the evidence supports no caps. Of methods
// with equal profit, the first is chosen.
std::optional<Index> find_recommended_method(const std::vector<ComparedMethod>& methods,
                                             const HeldOutEvidence& evidence);

// `shown_index` is the method whose caps accompany the recommendation.
Statements make_recommendation(const std::vector<ComparedMethod>& methods, Index shown_index,
                               const HeldOutEvidence& evidence);

}  // namespace adsegment::capping
