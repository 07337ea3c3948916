#include "capping/log/history.hpp"

#include <algorithm>
#include <limits>

#include "adsegment/common/interrupt.hpp"

namespace adsegment::capping {
namespace {

constexpr double kNoClickTime = std::numeric_limits<double>::infinity();

// The earliest click time in the history table, by user and by pair.
struct FirstClickTimes {
  Buffer<double> by_user;
  Buffer<double> by_pair;
};

void add_history(FirstClickTimes& first_clicks, ImpressionLog& log, const TableReader& history,
                 const Context& context) {
  Ids users = read_ids(history.read_required_field("user"), context);
  Ids campaigns = read_ids(history.read_required_field("campaign"), context);
  const Array<double> times =
      read_comparable_times(history.read_required_field("time"), log.times_are_instants, context);
  users.recode(log.users, context);
  campaigns.recode(log.campaigns, context);
  Index unmatched_row_count = 0;
  first_clicks.by_pair.assign(log.get_pair_count(), kNoClickTime);
  for (const Index row : make_interruptible_range(times.size())) {
    const Code user = users.codes[row];
    if (user < 0) {
      ++unmatched_row_count;
      continue;
    }
    first_clicks.by_user[user] = std::min(first_clicks.by_user[user], times[row]);
    const std::span<const Code> user_campaigns = log.pairs[user];
    const auto found =
        std::lower_bound(user_campaigns.begin(), user_campaigns.end(), campaigns.codes[row]);
    if (found == user_campaigns.end() || *found != campaigns.codes[row]) continue;
    double& earliest = first_clicks.by_pair[std::to_address(found) - log.pairs.items.data()];
    earliest = std::min(earliest, times[row]);
  }
  record_dropped_rows(log.removed, "history_of_other_user", unmatched_row_count);
}

Feature make_boolean_feature(const std::string& name, Buffer<Code> codes) {
  return {name, {std::vector<std::int64_t>{0, 1}, {}, "bool", false}, std::move(codes), {}, true};
}

}  // namespace

TableReader make_history_reader(Frame frame, ColumnMap columns) {
  return {"history", std::move(frame), {"user", "campaign", "time"}, std::move(columns)};
}

Features compute_history_features(ImpressionLog& log, const std::optional<TableReader>& history,
                                  const Context& context) {
  FirstClickTimes first_clicks{Buffer<double>(log.users.size(), kNoClickTime), {}};
  if (history) add_history(first_clicks, log, *history, context);

  Buffer<Code> clicked_any(log.get_pair_count());
  Buffer<Code> clicked_campaign(log.get_pair_count());
  for_each_index(context, log.make_user_blocks(), [&](Index user) {
    const Block pairs = log.get_pair_range(user);
    const std::uint8_t* outcomes = log.outcomes.items.data();
    const std::uint8_t* end = outcomes + log.outcomes.offsets[pairs.end];
    double earliest = first_clicks.by_user[user];
    for (const std::uint8_t* cursor = outcomes + log.outcomes.offsets[pairs.begin];
         (cursor = std::find(cursor, end, kClicked)) != end; ++cursor) {
      earliest = std::min(earliest, log.get_click_time(cursor - outcomes));
    }
    for (Index pair = pairs.begin; pair < pairs.end; ++pair) {
      const auto is_before_first_impression = [&](double click_time) {
        return click_time < kNoClickTime && click_time < log.times[log.get_row_range(pair).begin]
                   ? 1
                   : 0;
      };
      clicked_any[pair] = is_before_first_impression(earliest);
      clicked_campaign[pair] = history ? is_before_first_impression(first_clicks.by_pair[pair]) : 0;
    }
  });
  return {make_boolean_feature("clicked_before", std::move(clicked_any)),
          make_boolean_feature("clicked_campaign_before", std::move(clicked_campaign))};
}

}  // namespace adsegment::capping
