#pragma once

#include "capping/log/impression_rows.hpp"
#include "capping/log/linked_events.hpp"

namespace adsegment::capping {

// Joins `tables` into a log. A column that the impressions lack is taken from the requests, then
// from the ads. Views and clicks are matched to impressions by event id. A click with no event id
// is matched to the latest impression of its user and campaign at or before the click time.
// Duplicates and unmatched rows are counted in the result's `removed`.
ImpressionLog join_events(const EventTables& tables, const LogOptions& options,
                          const Context& context);

}  // namespace adsegment::capping
