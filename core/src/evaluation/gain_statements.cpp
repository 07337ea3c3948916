#include "evaluation/gain_statements.hpp"

#include <cmath>

namespace adsegment::evaluation {

Statements make_cost_statements(const DetailGains& gains) {
  Statements statements;
  const stats::Estimate& cpc = gains.cpc_change;
  if (!is_missing(cpc.value)) {
    std::string text = "Cost per click changed by " + stats::format_estimate(cpc) +
                       ", and cost per impression by " + stats::format_estimate(gains.cpm_change) +
                       ".";
    if (cpc.value > 0) {
      text += cpc.lower > 0 ? " These clicks cost more" : " These clicks may cost more";
      text += " than those of all users.";
    }
    statements.push_back({Subject::kEvidence, text});
  }
  return statements;
}

Statements make_period_statements(const DetailGains& gains, const audience::EventSchema& schema) {
  Statements statements;
  const stats::Estimate& first = gains.first_half_lift;
  const stats::Estimate& second = gains.second_half_lift;
  if (!schema.has_halves() || is_missing(first.value) || is_missing(second.value))
    return statements;
  statements.push_back({Subject::kEvidence, "Lift was " + stats::format_estimate(first) +
                                                " in the first half of the period, and " +
                                                stats::format_estimate(second) + " from " +
                                                schema.midpoint + " on."});
  // The halves share users, whose positive correlation makes this test conservative.
  if (first.lower > 0 && first.value - second.value >
                             std::hypot(first.value - first.lower, second.upper - second.value)) {
    statements.push_back({Subject::kBias,
                          "Lift falls as the users' data ages. Without fresh data, expect the "
                          "second half's lift or less."});
  }
  return statements;
}

}  // namespace adsegment::evaluation
