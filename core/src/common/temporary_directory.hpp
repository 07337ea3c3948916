#pragma once

#include "adsegment/common/context.hpp"
#include "adsegment/common/resource.hpp"

namespace adsegment::inline common {

// Creates a directory that only the current user can access. The resource's name is its path. A
// forked child never removes the directory, since the parent process may still use it.
Resource create_temporary_directory(const Context& context);

}  // namespace adsegment::inline common
