// Formats a policy as text and as tables.
#pragma once

#include "capping/policy/policy.hpp"
#include "common/statement.hpp"

namespace adsegment::capping {

// Returns one column per feature, then cap, pairs (the training pair count) and rule, such as
// "campaign 12, clicked before: 6 per week".
Table make_rules_table(const Policy& policy);

// Returns the cross-validation scores of `policy`, with the columns stage, learner, metric and
// value.
Table make_validation_table(const Policy& policy);

Statements make_statements(const Policy& policy);

}  // namespace adsegment::capping
