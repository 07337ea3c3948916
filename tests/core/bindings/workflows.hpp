#pragma once

#include <map>
#include <string>

#include "bindings/caller.hpp"

namespace adsegment::bindings {

// Calls a group of related API functions on a simulated log of about `user_count` users.
using Workflow = void (*)(ApiCaller& caller, int user_count);

// Returns the workflows by name. Together, the workflows call every API function.
std::map<std::string, Workflow> get_workflows();

}  // namespace adsegment::bindings
