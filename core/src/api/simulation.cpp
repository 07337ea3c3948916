#include "adsegment/simulation.hpp"

#include "api/call.hpp"
#include "api/validation.hpp"
#include "common/format.hpp"
#include "simulation/display_log.hpp"
#include "simulation/search_log.hpp"

namespace adsegment {

SearchLog simulate_search_log(Index users, const SearchLogOptions& options,
                              const Context& caller_context) {
  constexpr Index kBytesPerUser = 550;
  api::validate_value("users", users, kSearchLogSizeRange);
  api::validate_options(options);
  require_memory(users, kBytesPerUser, "A log of " + format_count(users, "user"), "Lower `users`.");
  return api::run_call(caller_context, [&](const Context& context) {
    return simulation::generate_search_log(users, options, context);
  });
}

SimulatedDisplayLog simulate_display_log(const DisplayLogOptions& options,
                                         const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(caller_context, [&](const Context& context) {
    return simulation::generate_display_log(options.users, options.seed, context);
  });
}

}  // namespace adsegment
