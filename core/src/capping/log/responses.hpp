// Joins separate view and click tables to impressions.
#pragma once

#include <functional>
#include <optional>

#include "capping/log/impression_rows.hpp"
#include "capping/log/keyed_table.hpp"

namespace adsegment::capping {

// Marks the impressions that `views` references as viewed. Counts unmatched and duplicate views in
// `rows.removed`.
void attach_views(ImpressionRows& rows, const KeyedTable& impressions, const TableReader& views,
                  const Context& context);

// Sets the outcome, click time and value of each clicked impression in `rows`. `impressions` is
// unset if the impressions have no event ids. `get_campaigns` returns the campaign of each click,
// and is called only if a click has no event id.
void attach_clicks(ImpressionRows& rows, const std::optional<KeyedTable>& impressions,
                   const TableReader& clicks, const std::function<Field()>& get_campaigns,
                   const Context& context);

}  // namespace adsegment::capping
