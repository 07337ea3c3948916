#pragma once

#include "common/statement.hpp"
#include "evaluation/detail_sums.hpp"

namespace adsegment::evaluation {

// Returns the changes in cost per click and per impression, if they are known.
Statements make_cost_statements(const DetailGains& gains);

// Returns the lift of each half of the period, if known, with a warning if it falls.
Statements make_period_statements(const DetailGains& gains, const audience::EventSchema& schema);

}  // namespace adsegment::evaluation
