#include "capping/log/responses.hpp"

#include <algorithm>
#include <tuple>

#include "adsegment/common/interrupt.hpp"

namespace adsegment::capping {
namespace {

// Sets `target_rows` for `unkeyed_clicks`, the clicks that have no event id.
void match_clicks_by_time(Buffer<Index>& target_rows, const std::vector<Index>& unkeyed_clicks,
                          const ImpressionRows& rows, const std::optional<KeyedTable>& impressions,
                          Ids users, Ids campaigns, const Array<double>& times,
                          const Context& context) {
  users.recode(rows.users.dictionary, context);
  campaigns.recode(rows.campaigns.dictionary, context);
  Mask has_click(rows.users.dictionary.size());
  for (const Index click : make_interruptible_range(unkeyed_clicks)) {
    if (users.codes[click] >= 0) has_click[users.codes[click]] = 1;
  }
  std::vector<Index> candidates;
  for (const Index row : make_interruptible_range(std::ssize(rows.outcomes))) {
    const Code user = rows.users.codes[row];
    if (user >= 0 && has_click[user] != 0) candidates.push_back(row);
  }
  const auto get_match_key = [&](Index row) {
    return std::tuple(rows.users.codes[row], rows.campaigns.codes[row], rows.times.values[row]);
  };
  // Among impressions with equal times, a viewed impression sorts last and is matched to the click.
  const auto get_sort_key = [&](Index row) {
    const auto get_price = [row](const Array<double>& prices) {
      return prices.empty() || is_missing(prices[row]) ? -1 : prices[row];
    };
    return std::tuple(get_match_key(row), rows.outcomes[row],
                      impressions ? impressions->get_ids().codes[row] : 0, get_price(rows.costs),
                      get_price(rows.values));
  };
  sort_interruptibly(candidates.begin(), candidates.end(),
                     [&](Index a, Index b) { return get_sort_key(a) < get_sort_key(b); });

  for (const Index click : make_interruptible_range(unkeyed_clicks)) {
    const std::tuple click_key(users.codes[click], campaigns.codes[click], times[click]);
    const auto upper =
        std::upper_bound(candidates.begin(), candidates.end(), click_key,
                         [&](const auto& key, Index row) { return key < get_match_key(row); });
    if (upper == candidates.begin()) continue;
    const auto [user, campaign, time] = get_match_key(upper[-1]);
    if (user == users.codes[click] && campaign == campaigns.codes[click])
      target_rows[click] = upper[-1];
  }
}

// Sets the outcome of `target_rows` to `outcome`. Counts unmatched and duplicate events in
// `rows.removed`.
void set_matched_outcomes(ImpressionRows& rows, const Buffer<Index>& target_rows, Outcome outcome,
                          const std::string& event_name) {
  Index orphan_count = 0;
  Index duplicate_count = 0;
  for (const Index row : make_interruptible_range(target_rows)) {
    if (row < 0 || rows.users.codes[row] < 0) {
      ++orphan_count;
    } else if (std::exchange(rows.outcomes[row], outcome) == outcome) {
      ++duplicate_count;
    }
  }
  record_dropped_rows(rows.removed, event_name + "_without_impression", orphan_count);
  record_dropped_rows(rows.removed, "duplicate_" + event_name, duplicate_count);
}

// Sets each impression's click time and value from its earliest click.
void record_first_clicks(ImpressionRows& rows, const Buffer<Index>& target_rows,
                         const Array<double>& times, const std::optional<Field>& value_field,
                         const Context& context) {
  const Array<double> click_values = read_row_prices(value_field, context);
  Buffer<double> click_times(rows.outcomes.size(), kMissing);
  Buffer<double> values(value_field ? rows.outcomes.size() : 0, kMissing);
  Buffer<double> earliest = click_times;
  for (const Index click : make_interruptible_range(std::ssize(target_rows))) {
    const Index row = target_rows[click];
    if (row < 0) continue;
    const double impression_time = rows.times.values[row];
    const double time = times.empty() ? impression_time : times[click];
    if (time > earliest[row]) continue;
    if (!values.empty()) {
      values[row] =
          time == earliest[row] ? std::fmax(values[row], click_values[click]) : click_values[click];
    }
    earliest[row] = time;
    // Corrects for clock skew between servers: a click cannot precede its impression.
    click_times[row] = std::max(time, impression_time);
  }
  rows.click_times = std::move(click_times);
  if (!values.empty()) rows.values = std::move(values);
}

}  // namespace

void attach_views(ImpressionRows& rows, const KeyedTable& impressions, const TableReader& views,
                  const Context& context) {
  set_matched_outcomes(rows,
                       impressions.find_rows(read_ids(views.read_required_field("event"), context)),
                       kViewed, "view");
}

void attach_clicks(ImpressionRows& rows, const std::optional<KeyedTable>& impressions,
                   const TableReader& clicks, const std::function<Field()>& get_campaigns,
                   const Context& context) {
  const bool has_event_ids = impressions && clicks.has_column("event");
  Array<double> times;
  if (!has_event_ids || clicks.has_column("time")) {
    times = read_comparable_times(clicks.read_required_field("time"), rows.times.are_timestamps,
                                  context);
  }
  Buffer<Index> target_rows(times.size(), -1);
  Ids events;
  if (has_event_ids) {
    events = read_ids(clicks.read_required_field("event"), context);
    target_rows = impressions->find_rows(events);
  }
  std::vector<Index> unkeyed_clicks;
  for (const Index click : make_interruptible_range(std::ssize(target_rows))) {
    if (!has_event_ids || events.codes[click] < 0) unkeyed_clicks.push_back(click);
  }
  if (!unkeyed_clicks.empty() &&
      (!has_event_ids || (clicks.has_column("user") && clicks.has_column("time")))) {
    Ids users = read_ids(clicks.read_required_field("user"), context);
    match_clicks_by_time(target_rows, unkeyed_clicks, rows, impressions, std::move(users),
                         read_ids(get_campaigns(), context), times, context);
  }
  set_matched_outcomes(rows, target_rows, kClicked, "click");
  record_first_clicks(rows, target_rows, times, clicks.read_optional_field("value"), context);
}

}  // namespace adsegment::capping
