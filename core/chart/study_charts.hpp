// Charts of a study's metrics against the number of segments, k.
#pragma once

#include "chart/source_table.hpp"

namespace adsegment::chart {

// The rule that selects each ad's best segment, as named in the summary table.
struct NamedRule {
  std::string select_by;
  std::string constraint;

  std::string format_description() const {
    return "Each ad's one best segment, by " + select_by + " with the constraint " +
           quote_text(constraint) + ".";
  }
};

// Plots lift at the primary reach against k, and marks `best_k`.
Chart make_lift_chart(const SourceTable& gains, Index best_k);
// Plots lift, precision, recall and F-measure for each estimate type.
Chart make_metrics_chart(const SourceTable& summary, const NamedRule& rule);
Chart make_entropy_chart(const SourceTable& summary);

}  // namespace adsegment::chart
