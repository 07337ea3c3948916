// Simulated logs with ground truth. adsegment.hpp has the contract that all functions share.
#pragma once

#include "adsegment/common/context.hpp"
#include "adsegment/simulation/logs.hpp"

namespace adsegment {

// Simulates users whose query tokens and click rates depend on their latent interests.
// - `users`: the user count, in kSearchLogSizeRange.
SearchLog simulate_search_log(Index users, const SearchLogOptions& options = {},
                              const Context& context = Context());

// Simulates eight display campaigns with ad fatigue.
SimulatedDisplayLog simulate_display_log(const DisplayLogOptions& options = {},
                                         const Context& context = Context());

}  // namespace adsegment
