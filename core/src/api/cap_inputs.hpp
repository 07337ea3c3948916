// Converts the arguments that the cap functions share to the capping module's types.
#pragma once

#include <optional>

#include "adsegment/caps.hpp"
#include "capping/log/partitioned_log.hpp"
#include "capping/replay/prices.hpp"
#include "capping/response/campaign_start.hpp"

namespace adsegment::api {

// Returns the state of `log`, with the feature "segment" if `input.segments` is set.
capping::PartitionedLog prepare_log(const ImpressionLog& log, const CapInputOptions& input,
                                    const Context& context);

capping::PriceLists make_price_lists(const PriceOptions& prices);
// Like make_price_lists(), and reports each price that the columns of the log override.
capping::PriceLists make_log_price_lists(const PriceOptions& prices,
                                         const capping::LogSummary& summary,
                                         const Context& context);

capping::CampaignStarts make_campaign_starts(const CampaignStart& start);

// Throws InputError unless the log has impressions on both sides of `split`.
double read_split(const TimePoint& split, const capping::LogSummary& summary,
                  const Context& context);
// Returns the time from which compare_caps() replays: `split`, or else the start of the last third
// of the log's time range.
double read_comparison_split(const std::optional<TimePoint>& split,
                             const capping::LogSummary& summary, const Context& context);

}  // namespace adsegment::api
