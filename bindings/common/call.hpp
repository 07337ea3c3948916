// The dispatcher: the hosts' only entry point, and the only header that they include.
#pragma once

#include <string>

#include "adsegment/common/context.hpp"
#include "adsegment/common/error.hpp"
#include "bindings/common/arguments.hpp"
#include "bindings/common/result.hpp"

namespace adsegment::bindings {

// Calls the function named `function_name`. An absent argument takes its default. Throws InputError
// for an unknown or invalid argument, and propagates the exceptions of `services`.
Result call(const std::string& function_name, const Arguments& arguments, const Services& services);

// Returns every name that call() accepts.
Strings get_function_names();

}  // namespace adsegment::bindings
