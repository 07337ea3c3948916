// Chooses the method to recommend, and states the case for it. A method is recommended only if the
// entire interval of its held-out benefit is above zero.
#pragma once

#include <vector>

#include "common/statement.hpp"
#include "targeting/plan.hpp"

namespace adsegment::targeting {

// Returns the methods that `plan` measured from the best down, followed by its baselines. A method
// ranks last if it mostly selects segment 0, whose users have no tokens to segment by. Otherwise a
// significant benefit ranks first, then a larger one.
std::vector<Method> rank_methods(const Plan& plan);

// Returns the advice, followed by its evidence.
Statements make_recommendation(const Plan& plan);

// Returns the lines of a plan's printout.
Strings format_summary(const Plan& plan);

}  // namespace adsegment::targeting
