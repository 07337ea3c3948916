#include "capping/log/sort_rows.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "capping/log/fixture.hpp"

namespace adsegment::capping {
namespace {

using SortRowsTest = LogTest;
// The user, campaign, time, outcome and cost of an impression.
using ImpressionKey = std::array<double, 5>;

std::vector<ImpressionKey> list_impression_keys(const ImpressionLog& log) {
  std::vector<ImpressionKey> keys;
  const Numbers users = to_numbers(log.make_user_feature().to_column());
  const Numbers campaigns = to_numbers(log.get_feature("campaign").to_column());
  for (Index pair = 0; pair < log.get_pair_count(); ++pair) {
    for (Index row = log.get_row_range(pair).begin; row < log.get_row_range(pair).end; ++row) {
      keys.push_back({users[pair], campaigns[pair], log.times[row],
                      static_cast<double>(log.outcomes.items[row]), log.costs[row]});
    }
  }
  return keys;
}

TEST_F(SortRowsTest, MatchesComparisonSort) {
  constexpr Index kRowCount = 20'000;
  options.unknown_users = {};
  // The cases have many ties, a few long pairs, and many short pairs.
  for (const auto& [user_count, time_count] :
       {std::pair<Index, Index>{50, 4}, {2, Index{1} << 45}, {10'000, 1'000}}) {
    RandomStream random(user_count);
    const Numbers users = draw_integers(random, kRowCount, user_count);
    const Numbers campaigns = draw_integers(random, kRowCount, 3);
    const Numbers times = draw_integers(random, kRowCount, time_count);
    const Numbers clicks = draw_integers(random, kRowCount, 2);
    const Numbers costs = draw_integers(random, kRowCount, 5);
    std::vector<ImpressionKey> expected(kRowCount);
    for (Index row = 0; row < kRowCount; ++row)
      expected[row] = {users[row], campaigns[row], times[row], 1 + clicks[row], costs[row]};
    std::sort(expected.begin(), expected.end());
    EXPECT_EQ(list_impression_keys(read_columns({{"user", users},
                                                 {"campaign", campaigns},
                                                 {"time", times},
                                                 {"clicked", clicks},
                                                 {"cost", costs}})),
              expected)
        << user_count << " users";
  }
}

TEST_F(SortRowsTest, OrdersTiesAsUnviewedThenViewedThenClicked) {
  const ImpressionLog log =
      read_columns({{"clicked", Numbers{1, 0, 0}}, {"viewed", Numbers{1, 1, 0}}});
  EXPECT_EQ(to_vector(log.outcomes.items), (Outcomes{kUnviewed, kViewed, kClicked}));
}

TEST_F(SortRowsTest, OrdersCloseTimesWithinLongTimeRange) {
  const ImpressionLog log = read_columns({{"time", Numbers{1e12, 2e-6, 3e-6, 1e-6, -1e12}}});
  EXPECT_EQ(to_vector(log.times), (Numbers{-1e12, 1e-6, 2e-6, 3e-6, 1e12}));
}

}  // namespace
}  // namespace adsegment::capping
