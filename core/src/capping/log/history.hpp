#pragma once

#include <optional>

#include "capping/log/impression_rows.hpp"

namespace adsegment::capping {

TableReader make_history_reader(Frame frame, ColumnMap columns);

// Returns the features clicked_before and clicked_campaign_before: whether the user clicked any
// campaign, or the pair's campaign, strictly before the pair's first impression, in `log` or in
// `history`. Rows of `history` whose user is not in `log` are counted in `log.removed`.
Features compute_history_features(ImpressionLog& log, const std::optional<TableReader>& history,
                                  const Context& context);

}  // namespace adsegment::capping
