#pragma once

#include <vector>

#include "adsegment/common/array.hpp"

namespace adsegment::lda::gibbs {

// Returns the active user count of each sweep. The total cost is about `iterations` sweeps over all
// `user_count` users.
//
// From a random initialisation, topics need many sweeps but few users to separate. Sampling
// therefore starts with a few users per topic and activates the remainder gradually; only the last
// quarter of the work covers all users.
std::vector<Index> plan_sweeps(Index user_count, Index topic_count, Index iterations);

// Returns more iterations for a smaller `occurrence_count`, where sweeps are cheap and each
// assignment has more influence.
Index compute_default_iterations(Index occurrence_count);

}  // namespace adsegment::lda::gibbs
