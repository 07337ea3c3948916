#include "capping/log/join_events.hpp"

#include "capping/log/fixture.hpp"

namespace adsegment::capping {
namespace {

class JoinEventsTest : public LogTest {
 protected:
  JoinEventsTest() {
    tables.impressions = make_frame({{"event", Numbers{1, 2, 3}},
                                     {"user", Numbers(3, 1)},
                                     {"campaign", Numbers(3, 1)},
                                     {"time", Numbers{10, 20, 30}}});
    tables.clicks = make_frame({{"event", Numbers{}}});
  }

  ImpressionLog join_tables() const { return join_events(tables, options, context); }

  EventTables tables;
};

TEST_F(JoinEventsTest, MatchesViewsAndClicksByEventId) {
  tables.views = make_frame({{"event", Numbers{2, 2, 8}}});
  tables.clicks = make_frame({{"event", Numbers{3, 3, 3, 8, 9}}});
  const ImpressionLog log = join_tables();
  EXPECT_EQ(to_vector(log.outcomes.items), (Outcomes{kUnviewed, kViewed, kClicked}));
  EXPECT_EQ(count_by_rule(log.removed), (CountsByRule{{"duplicate_view", 1},
                                                      {"view_without_impression", 1},
                                                      {"duplicate_click", 2},
                                                      {"click_without_impression", 2}}));
}

TEST_F(JoinEventsTest, MatchesClickWithoutEventIdToLatestImpressionAtOrBeforeIt) {
  tables.clicks = make_frame({{"user", Numbers{1, 1, 1, 1}},
                              {"campaign", Numbers{1, 1, 1, 2}},
                              {"time", Numbers{19, 30, 9, 25}}});
  const ImpressionLog log = join_tables();
  EXPECT_EQ(to_vector(log.outcomes.items), (Outcomes{kClicked, kViewed, kClicked}));
  EXPECT_EQ(count_by_rule(log.removed), (CountsByRule{{"click_without_impression", 2}}));
}

TEST_F(JoinEventsTest, UsesEarliestClickAndCorrectsClockSkew) {
  tables.clicks = make_frame(
      {{"event", Numbers{1, 1, 3}}, {"time", Numbers{15, 12, 29}}, {"value", Numbers{7, 5, 2}}});
  const ImpressionLog log = join_tables();
  EXPECT_TRUE(are_near(to_vector(log.click_times), {12, kMissing, 30}));
  EXPECT_TRUE(are_near(to_vector(log.values), {5, kMissing, 2}));
}

TEST_F(JoinEventsTest, RetainsEarliestDuplicateImpression) {
  tables.impressions = make_frame({{"event", Numbers{1, 1}},
                                   {"user", Numbers{1, 1}},
                                   {"campaign", Numbers{1, 1}},
                                   {"time", Numbers{20, 10}}});
  const ImpressionLog log = join_tables();
  EXPECT_EQ(to_vector(log.times), Numbers{10});
  EXPECT_EQ(count_by_rule(log.removed), (CountsByRule{{"duplicate_impression", 1}}));
}

TEST_F(JoinEventsTest, TakesUserFromRequestsAndCampaignFromAds) {
  tables.impressions = make_frame(
      {{"event", Numbers{1, 2, 3, 4}}, {"ad", Numbers{7, 8, 7, 9}}, {"time", Numbers{1, 2, 3, 4}}});
  tables.requests =
      make_frame({{"event", Numbers{2, 1, 4, 5}}, {"user", Strings{"v", "u", "w", "w"}}});
  tables.ads = make_frame({{"ad", Numbers{8, 7}}, {"campaign", Strings{"shoes", "cars"}}});
  const ImpressionLog log = join_tables();
  EXPECT_EQ(to_strings(log.make_user_feature().to_column()), (Strings{"u", "v"}));
  EXPECT_EQ(format_feature(log, "campaign"), (Strings{"cars", "shoes"}));
  EXPECT_EQ(count_by_rule(log.removed), (CountsByRule{{"request_without_impression", 1},
                                                      {"impression_without_request", 1},
                                                      {"impression_of_unknown_ad", 1}}));
}

}  // namespace
}  // namespace adsegment::capping
