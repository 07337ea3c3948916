#include "audience/cleaning.hpp"

#include <vector>

#include "audience/fixture.hpp"

namespace adsegment::audience {
namespace {

struct CleaningRow {
  int user;
  int ad;
  int impressions;
  int clicks;
  // The number of distinct queries of `user`.
  int query_count = 10;
};

class CleaningTest : public AudienceTest {
 protected:
  PartitionedAudience clean_rows(const std::vector<CleaningRow>& rows) {
    std::vector<int> users;
    std::vector<int> queries;
    for (const CleaningRow& row : rows) {
      for (int query = 0; query < row.query_count; ++query) {
        users.push_back(row.user);
        queries.push_back(query);
      }
    }
    const Frame events = Table()
                             .add_column("user", rows, &CleaningRow::user)
                             .add_column("ad", rows, &CleaningRow::ad)
                             .add_column("impressions", rows, &CleaningRow::impressions)
                             .add_column("clicks", rows, &CleaningRow::clicks);
    const Frame behaviour = make_frame({{"user", users}, {"token", users}, {"query", queries}});
    return clean_audience(read_tables(events, behaviour), options, context);
  }

  Strings find_retained_users(const std::vector<CleaningRow>& rows) {
    return to_strings(clean_rows(rows).partitions.local_value.get_users());
  }

  CleaningOptions options;
};

TEST_F(CleaningTest, RobotsHaveOver30ClicksAndCtrOver90PercentAcrossAds) {
  EXPECT_EQ(find_retained_users({{1, 1, 31, 31},
                                 {2, 1, 30, 30},
                                 {3, 1, 100, 90},
                                 {4, 1, 100, 91},
                                 {5, 1, 20, 20},
                                 {5, 2, 20, 20}}),
            (Strings{"2", "3"}));
}

TEST_F(CleaningTest, Kdd2012CodeLowersRobotCtrThresholdAsClicksIncrease) {
  options.rules = CleaningRules::kKdd2012Code;
  EXPECT_EQ(find_retained_users({{1, 1, 31, 31},
                                 {2, 1, 32, 31},
                                 {3, 1, 60, 57},
                                 {4, 1, 100, 94},
                                 {5, 1, 120, 108},
                                 {6, 1, 120, 107}}),
            (Strings{"2", "4", "6"}));
}

TEST_F(CleaningTest, OnlyKdd2012RulesDropNonClickersByQueryCount) {
  const std::vector<CleaningRow> rows{
      {1, 1, 5, 0, 3}, {2, 1, 5, 0, 4}, {3, 1, 5, 1, 1}, {4, 1, 5, 0, 100}, {5, 1, 5, 0, 101}};
  options.min_clickers = 1;
  EXPECT_EQ(find_retained_users(rows), (Strings{"1", "2", "3", "4", "5"}));
  EXPECT_FALSE(clean_rows(rows).summary.selected_on_clicks);
  options.rules = CleaningRules::kKdd2012;
  EXPECT_EQ(find_retained_users(rows), (Strings{"2", "3", "4", "5"}));
  EXPECT_TRUE(clean_rows(rows).summary.selected_on_clicks);
  options.rules = CleaningRules::kKdd2012Code;
  EXPECT_EQ(find_retained_users(rows), (Strings{"2", "3", "4"}));
}

TEST_F(CleaningTest, DropsAdsWithFewClickersAndUsersWithNoOtherAd) {
  options.min_clickers = 2;
  const PartitionedAudience audience =
      clean_rows({{1, 7, 5, 1}, {2, 7, 5, 1}, {2, 8, 5, 4}, {3, 8, 5, 0}});
  const Removals& removals = audience.summary.removals;
  EXPECT_EQ(format_exposures(audience), (Strings{"1 7: 1/5", "2 7: 1/5"}));
  EXPECT_EQ(count_by_rule(removals, &Removal::event_row_count), (CountsByRule{{"rare_ad", 2}}));
  EXPECT_EQ(count_by_rule(removals, &Removal::user_count), (CountsByRule{{"rare_ad", 1}}));
  EXPECT_EQ(count_by_rule(removals, &Removal::ad_count), (CountsByRule{{"rare_ad", 1}}));
}

TEST_F(CleaningTest, ThrowsIfNoEventRemains) {
  EXPECT_TRUE(throws_input_error([&] { clean_rows({{1, 1, 40, 40}}); }, "leaves no events"));
}

}  // namespace
}  // namespace adsegment::audience
