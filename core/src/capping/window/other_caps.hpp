// The argument `other_caps`.
#pragma once

#include <vector>

#include "adsegment/table/table.hpp"
#include "capping/window/counting.hpp"

namespace adsegment::capping {

// Reads `frame` as a mapping from duration to cap, or as a table with the columns "per", "cap" and
// optionally "window". Infinite caps are omitted.
// The result is sorted, so that it does not depend on the order of `frame`.
std::vector<FixedCap> read_other_caps(const Frame& frame, const Context& context);

}  // namespace adsegment::capping
