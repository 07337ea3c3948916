#pragma once

#include "adsegment/common/context.hpp"
#include "adsegment/simulation/logs.hpp"

namespace adsegment::simulation {

SearchLog generate_search_log(Index user_count, const SearchLogOptions& options,
                              const Context& context);

}  // namespace adsegment::simulation
