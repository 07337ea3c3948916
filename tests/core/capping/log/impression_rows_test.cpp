#include "capping/log/impression_rows.hpp"

#include "capping/log/fixture.hpp"

namespace adsegment::capping {
namespace {

using ImpressionRowsTest = LogTest;

TEST_F(ImpressionRowsTest, ClickImpliesView) {
  const ImpressionLog log =
      read_columns({{"clicked", Numbers{1, 0, 0}}, {"viewed", Numbers{0, 0, 1}}});
  EXPECT_EQ(log.view_count, 2);
  EXPECT_EQ(log.click_count, 1);
}

TEST_F(ImpressionRowsTest, DropsUnknownUsersWithTheirCampaignsAndTimes) {
  const ImpressionLog log = read_columns({{"user", Numbers{0, 5, 5, kMissing}},
                                          {"campaign", Numbers{1, 2, 2, 3}},
                                          {"time", Numbers{1, 3, 2, 4}}});
  EXPECT_EQ(to_strings(log.campaigns), Strings{"2"});
  EXPECT_EQ((Numbers{log.first_time, log.last_time}), (Numbers{2, 3}));
  EXPECT_EQ(count_by_rule(log.removed), (CountsByRule{{"unknown_user", 2}}));
}

TEST_F(ImpressionRowsTest, RejectsInvalidValuesWithRowNumber) {
  const auto is_rejected = [&](const char* name, double value, const char* message) {
    return throws_input_error([&] { read_columns({{name, Numbers{1, value}}}); }, message);
  };
  EXPECT_TRUE(is_rejected("clicked", 2, "row 2: 2 is not a flag"));
  EXPECT_TRUE(is_rejected("viewed", kMissing, "row 2: the value is missing"));
  EXPECT_TRUE(is_rejected("cost", -1, "row 2: -1 is not a price"));
  EXPECT_TRUE(is_rejected("campaign", kMissing, "row 2: the campaign is missing"));
}

}  // namespace
}  // namespace adsegment::capping
