#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "capping/log/make_log.hpp"
#include "capping/replay/replay.hpp"
#include "inputs.hpp"
#include "stub_calendar.hpp"

namespace adsegment::capping {

struct LoggedImpression {
  int user;
  int campaign;
  double time;
  int viewed;
  int clicked;
  double cost;
};

// Returns impressions in time order. They come in bursts of one user and campaign, so that hourly
// caps take effect, and span the UTC offset transition of StubCalendar.
inline std::vector<LoggedImpression> draw_impressions(std::uint64_t seed) {
  RandomStream random(seed);
  const auto draw_integer = [&](Index bound) { return static_cast<int>(random.draw_index(bound)); };
  std::vector<LoggedImpression> impressions(800);
  LoggedImpression next{1, 1, StubCalendar::kDateTime - 10 * 86'400, 0, 0, 0};
  for (LoggedImpression& impression : impressions) {
    if (draw_integer(5) == 0) {
      next.user = 1 + draw_integer(6);
      next.campaign = 1 + draw_integer(3);
    }
    next.time += 1 + draw_integer(draw_integer(30) == 0 ? 100'000 : 1'200);
    next.viewed = draw_integer(3) > 0 ? 1 : 0;
    next.clicked = next.viewed * (draw_integer(4) == 0 ? 1 : 0);
    // Multiples of 1/8 have exact sums in any order.
    next.cost = draw_integer(2) == 0 ? kMissing : draw_integer(8) / 8.0;
    impression = next;
  }
  return impressions;
}

// Returns every combination of counted event and reset for each of `periods`.
inline std::vector<CountingOptions> list_counting_options(const std::vector<Period>& periods,
                                                          const std::string& time_zone = "UTC") {
  std::vector<CountingOptions> combinations;
  for (const Period period : periods) {
    for (const CountedEvent event : {CountedEvent::kViews, CountedEvent::kImpressions}) {
      for (const bool reset_on_click : {false, true})
        combinations.push_back({period, time_zone, event, reset_on_click});
    }
  }
  return combinations;
}

inline std::string format_counting(const CountingOptions& counting) {
  return testing::PrintToString(std::tuple(format_window(counting.per, counting.window),
                                           counting.tz, static_cast<int>(counting.count),
                                           counting.reset_on_click));
}

// Returns the totals that do not depend on a fatigue model.
inline Numbers get_raw_totals(const Totals& totals) {
  return {totals.impressions, totals.views, totals.raw_cost, totals.raw_clicks, totals.raw_revenue};
}

class ReplayTest : public testing::Test {
 protected:
  static constexpr double kDefaultCost = 0.25;
  static constexpr double kClickValue = 2;

  PartitionedLog read_impressions(const std::vector<LoggedImpression>& rows,
                                  Index disk_partition_count = 0) const {
    using Row = LoggedImpression;
    Frame frame =
        Table()
            .add_column("user", rows, &Row::user)
            .add_column("campaign", rows, &Row::campaign)
            .add_column("time",
                        make_timestamps(to_numbers(Table().add_column("", rows, &Row::time)[""])))
            .add_column("viewed", rows, &Row::viewed)
            .add_column("clicked", rows, &Row::clicked)
            .add_column("cost", rows, &Row::cost);
    if (disk_partition_count > 0) frame = request_disk_partitions(frame, disk_partition_count);
    return make_log(partition::InputTables({{"impressions", frame}}), {}, context);
  }

  ReplayOptions make_options(const CountingOptions& counting,
                             double split = ReplayOptions::kNoSplit) const {
    const PriceLists prices{{"cpm", 1'000 * kDefaultCost}, {"click_value", kClickValue}};
    return make_replay_options(log, counting, resolve_campaign_prices(log.summary, prices, context),
                               {}, split, context);
  }

  // Replays `log` with the same `cap` for every pair.
  ReplayResult replay_cap(double cap, const ReplayOptions& options) const {
    const Numbers caps(log.summary.pair_count, cap);
    return finalize_replay(sum_replay(log.partitions.local_value, caps, options, {}, context).sums,
                           options, {})
        .at(0);
  }

  StubCalendar calendar;
  Context context{2, make_services(calendar)};
  std::vector<LoggedImpression> impressions = draw_impressions(1);
  PartitionedLog log = read_impressions(impressions);
};

}  // namespace adsegment::capping
