#pragma once

#include <cstdint>

#include "adsegment/common/context.hpp"
#include "adsegment/simulation/logs.hpp"

namespace adsegment::simulation {

SimulatedDisplayLog generate_display_log(Index user_count, std::uint64_t seed,
                                         const Context& context);

}  // namespace adsegment::simulation
