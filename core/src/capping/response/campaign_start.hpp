// The argument `campaign_start`.
#pragma once

#include <variant>
#include <vector>

#include "capping/response/log_statistics.hpp"

namespace adsegment::capping {

// Omitted, one time for all campaigns, or times by campaign: a table with the columns "campaign"
// and "campaign_start", or a mapping from campaign name to time.
using CampaignStarts = std::variant<std::monostate, Field, Frame>;

// Returns, for each of `summary.campaigns`, the time from its start to the log's start, divided by
// the time for which it was logged. The ratio is 0 for a campaign that `starts` omits or that
// started within the log. Throws InputError for a start that follows the campaign's impressions.
std::vector<double> compute_unlogged_ratios(const CampaignStarts& starts, const LogSummary& summary,
                                            const LogStatistics& statistics,
                                            const Context& context);

}  // namespace adsegment::capping
