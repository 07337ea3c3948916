#include "capping/log/history.hpp"

#include "capping/log/fixture.hpp"

namespace adsegment::capping {
namespace {

using HistoryTest = LogTest;

TEST_F(HistoryTest, ClickedBeforeRequiresStrictlyEarlierClickOfSameUser) {
  const ImpressionLog log = read_columns({{"user", Numbers{1, 1, 1, 1, 2}},
                                          {"campaign", Numbers{1, 2, 3, 4, 1}},
                                          {"time", Numbers{6, 5, 5, 4, 9}},
                                          {"clicked", Numbers{0, 1, 0, 0, 0}}});
  EXPECT_EQ(format_feature(log, "clicked_before"), (Strings{"1", "0", "0", "0", "0"}));
}

TEST_F(HistoryTest, HistoryTableSetsUserAndCampaignFeatures) {
  options.history = make_frame({{"user", Numbers{1, 2, 3, 99}},
                                {"campaign", Numbers{1, 77, 1, 1}},
                                {"time", Numbers{4, 4, 5, 4}}});
  const ImpressionLog log = read_columns(
      {{"user", Numbers{1, 1, 2, 3}}, {"campaign", Numbers{1, 2, 1, 1}}, {"time", Numbers(4, 5)}});
  EXPECT_EQ(format_feature(log, "clicked_before"), (Strings{"1", "1", "1", "0"}));
  EXPECT_EQ(format_feature(log, "clicked_campaign_before"), (Strings{"1", "0", "0", "0"}));
  EXPECT_EQ(count_by_rule(log.removed), (CountsByRule{{"history_of_other_user", 1}}));
}

TEST_F(HistoryTest, RejectsTimeTypeThatDiffersFromImpressions) {
  options.history =
      make_frame({{"user", Numbers{1}}, {"campaign", Numbers{1}}, {"time", make_timestamps({0})}});
  EXPECT_TRUE(throws_input_error([&] { read_columns({{"time", Numbers{1}}}); }, "one time type"));
}

}  // namespace
}  // namespace adsegment::capping
