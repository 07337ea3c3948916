#pragma once

#include "capping/replay/prices.hpp"
#include "table/reader.hpp"

namespace adsegment::capping {

// Returns the frequency curve from `counts`, which an ad server has aggregated by exposure number.
// There are no confidence intervals, since `counts` has no user-level data.
Table compute_aggregated_curve(const Frame& counts, const ColumnMap& columns, const Strings& by,
                               const PriceLists& lists, const Context& context);

}  // namespace adsegment::capping
