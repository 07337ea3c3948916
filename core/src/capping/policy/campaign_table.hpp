// Formats the summary by campaign of a policy.
#pragma once

#include "capping/policy/policy.hpp"
#include "common/statement.hpp"

namespace adsegment::capping {

// Returns a cap in words: "6 per week", "no cap" or "3 in all (the highest in the log)".
std::string format_cap(double cap, double max_cap, const CountingOptions& counting);

// Returns one row per campaign, in descending order of spend. docs/caps.md defines the columns.
Table make_campaign_table(const Policy& policy);

// Returns the total effect of the campaign caps, then a line for each of the largest campaigns.
// Returns nothing if `policy` has no summary.
Statements make_campaign_statements(const Policy& policy);

}  // namespace adsegment::capping
