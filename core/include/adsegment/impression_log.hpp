// The input of the cap functions. adsegment.hpp has the contract that all functions share.
#pragma once

#include "adsegment/capping/log_options.hpp"
#include "adsegment/common/context.hpp"
#include "adsegment/common/handle.hpp"

namespace adsegment {

namespace capping {
struct PartitionedLog;
}

// Sorted impressions, with the features of each user-campaign pair.
class ImpressionLog : public Handle<capping::PartitionedLog> {
 public:
  using Handle::Handle;

  Index get_impression_count() const;
  Index get_click_count() const;
  Index get_user_count() const;
  Index get_campaign_count() const;
  // The times of the earliest and the latest impression.
  TimePoint get_first_time() const;
  TimePoint get_last_time() const;
  // Returns the names that the options `features` and `by` accept.
  Strings get_features() const;
  // Returns the dropped row counts. Columns: rule, rows.
  Table get_removed() const;
  Strings format_summary() const;
};

// Sorts impressions, and computes each pair's features at its first impression.
// - `impressions`: the columns user, campaign, time and clicked, and optionally viewed, cost and
//   value, in any row order. Other columns become features.
ImpressionLog as_impression_log(Frame impressions, const ImpressionLogOptions& options = {},
                                const Context& context = Context());

// Joins an ad server's event tables. Duplicate and unmatched rows are dropped and counted.
// - `impressions`: the columns time and event, or time, user and campaign.
// - `clicks`: the column event, or else user, campaign (or ad) and time; optionally value.
// - `tables`: the other event tables, if any.
ImpressionLog join_events(Frame impressions, Frame clicks, EventTables tables = {},
                          const ImpressionLogOptions& options = {},
                          const Context& context = Context());

}  // namespace adsegment
