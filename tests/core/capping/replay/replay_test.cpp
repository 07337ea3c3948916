#include "capping/replay/replay.hpp"

#include <chrono>
#include <cmath>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "capping/replay/fixture.hpp"

namespace adsegment::capping {
namespace {

// Returns a value that identifies the calendar period that contains `time`.
Index get_expected_period_id(double time, const CountingOptions& counting) {
  namespace chrono = std::chrono;
  if (counting.per == Period::kLifetime) return 0;
  // Both time zones have whole-hour offsets.
  if (counting.per == Period::kHour) return static_cast<Index>(time) / 3'600;
  if (counting.tz != "UTC") time += StubCalendar::get_utc_offset(time);
  auto day =
      chrono::floor<chrono::days>(chrono::sys_seconds(chrono::seconds(static_cast<Index>(time))));
  if (counting.per == Period::kWeek) day -= chrono::weekday(day) - chrono::Monday;
  return day.time_since_epoch().count();
}

class AdServerReplayTest : public ReplayTest {
 protected:
  // The reference implementation: an ad server that processes one impression at a time.
  Totals serve_impressions(double cap, const CountingOptions& counting, double split) const {
    std::map<std::tuple<int, int, Index>, int> counters;
    Totals totals;
    for (const LoggedImpression& row : impressions) {
      int& counter = counters[{row.user, row.campaign, get_expected_period_id(row.time, counting)}];
      if (counter >= cap && row.time >= split) continue;
      counter += counting.count == CountedEvent::kViews ? row.viewed : 1;
      if (counting.reset_on_click && row.clicked == 1) counter = 0;
      if (row.time < split) continue;
      totals.impressions += 1;
      totals.views += row.viewed;
      totals.raw_cost += is_missing(row.cost) ? kDefaultCost : row.cost;
      totals.raw_clicks += row.clicked;
      totals.raw_revenue += row.clicked * kClickValue;
    }
    return totals;
  }

  void expect_ad_server_totals(const std::vector<CountingOptions>& combinations,
                               double split = ReplayOptions::kNoSplit) const {
    for (const CountingOptions& counting : combinations) {
      const ReplayOptions options = make_options(counting, split);
      for (const double cap : {0.0, 1.0, 2.0, 5.0, 20.0, kNoCap}) {
        EXPECT_EQ(get_raw_totals(replay_cap(cap, options).totals),
                  get_raw_totals(serve_impressions(cap, counting, split)))
            << format_counting(counting) << ", cap " << cap;
      }
    }
  }
};

TEST_F(AdServerReplayTest, LifetimeCapsMatchAdServer) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    impressions = draw_impressions(seed);
    log = read_impressions(impressions);
    expect_ad_server_totals(list_counting_options({Period::kLifetime}));
  }
}

TEST_F(AdServerReplayTest, CalendarCapsMatchAdServerInUtc) {
  expect_ad_server_totals(list_counting_options({Period::kHour, Period::kDay, Period::kWeek}));
}

TEST_F(AdServerReplayTest, CalendarCapsMatchAdServerAcrossUtcOffsetTransition) {
  ASSERT_GT(log.summary.last_time, StubCalendar::kTransitionTime + 86'400);
  expect_ad_server_totals(
      list_counting_options({Period::kHour, Period::kDay, Period::kWeek}, StubCalendar::kTimeZone));
}

TEST_F(AdServerReplayTest, ImpressionsBeforeSplitCountTowardCapButAreNotScored) {
  expect_ad_server_totals(list_counting_options({Period::kLifetime, Period::kWeek}),
                          impressions[300].time);
}

TEST_F(ReplayTest, AppliesSeparateCapToEachPair) {
  log = read_impressions(
      {{1, 1, 1, 1, 0, 1}, {1, 1, 2, 1, 0, 2}, {1, 2, 3, 1, 0, 4}, {1, 2, 4, 1, 0, 8}});
  const auto result =
      sum_replay(log.partitions.local_value, Numbers{1, 2}, make_options({}), {}, context);
  EXPECT_EQ(result.sums.at(0).increments.at(0).totals.cost, 1 + 4 + 8);
}

TEST_F(ReplayTest, IntervalsAreStudentIntervalsWidenedTowardMoreClicks) {
  // Under a cap of 1, the users' profits are 1, -1 and -3, and their gains are 0, 0 and 3.
  log = read_impressions(
      {{1, 1, 1, 1, 1, 1}, {2, 1, 2, 1, 0, 1}, {3, 1, 3, 1, 0, 3}, {3, 1, 4, 1, 0, 3}});
  const auto [totals, reached_user_count, profit, gain, has_few_clicks] =
      replay_cap(1, make_options({}));
  constexpr double kCriticalValue = 4.302653;
  const double profit_margin = kCriticalValue * std::sqrt(3 * 4);
  const double gain_margin = kCriticalValue * std::sqrt(3 * 3);
  EXPECT_TRUE(are_near({profit.lower, profit.value, gain.value, gain.upper},
                       {-3 - profit_margin, -3, 3, 3 + gain_margin}, 1e-3));
  EXPECT_GT(profit.upper, -3 + profit_margin + 0.1);
  // The one blocked impression could have earned at most kClickValue.
  EXPECT_NEAR(gain.lower, 3 - std::hypot(gain_margin, kClickValue), 1e-3);
  EXPECT_EQ(reached_user_count, 3);
  EXPECT_TRUE(has_few_clicks);
}

}  // namespace
}  // namespace adsegment::capping
