#include "audience/read_audience.hpp"

#include <set>

#include "audience/fixture.hpp"

namespace adsegment::audience {
namespace {

class ReadAudienceTest : public AudienceTest {
 protected:
  Frame events = make_frame({{"user", Numbers{1}}, {"ad", Strings{"a"}}, {"clicks", Numbers{1}}});
  Frame behaviour = make_frame({{"user", Numbers{1}}, {"token", Strings{"x"}}});
};

TEST_F(ReadAudienceTest, SumsDuplicateEventRows) {
  events = make_frame({{"user", Numbers{2, 1, 2, 2}},
                       {"ad", Strings{"b", "a", "a", "b"}},
                       {"impressions", Numbers{3, 1, 2, 4}},
                       {"clicks", Numbers{1, 0, 0, 2}}});
  EXPECT_EQ(format_exposures(read_tables(events, behaviour)),
            (Strings{"1 a: 0/1", "2 a: 0/2", "2 b: 3/7"}));
}

TEST_F(ReadAudienceTest, SumsDuplicateTokensAndDropsEmptyRows) {
  behaviour = make_frame({{"user", Numbers{1, 1, 1, 1, 1}},
                          {"token", Strings{"y", "x", "y", "", "z"}},
                          {"count", Numbers{2, 1, 0.5, 1, 0}}});
  const PartitionedAudience audience = read_tables(events, behaviour);
  EXPECT_EQ(format_documents(audience), (Strings{"1 x: 1", "1 y: 2.5"}));
  EXPECT_EQ(audience.summary.token_count, 2);
  EXPECT_EQ(count_by_rule(audience.summary.removals, &Removal::behaviour_row_count),
            (CountsByRule{{"no_token", 2}}));
}

TEST_F(ReadAudienceTest, DropsUnknownUsersAndTheirAds) {
  events = make_frame({{"user", Numbers{0, 1, -1, kMissing}},
                       {"ad", Strings{"b", "a", "a", "a"}},
                       {"clicks", Numbers{1, 0, 1, 1}}});
  const PartitionedAudience audience = read_tables(events, behaviour);
  EXPECT_EQ(format_exposures(audience), Strings{"1 a: 0/1"});
  EXPECT_EQ(to_strings(audience.summary.events.ads), Strings{"a"});
  EXPECT_EQ(count_by_rule(audience.summary.removals), (CountsByRule{{"unknown_user", 3}}));
}

TEST_F(ReadAudienceTest, MatchesNumericAndTextUserIdsAcrossTables) {
  behaviour = make_frame({{"user", Strings{"1", "01"}}, {"token", Strings{"x", "y"}}});
  const AudienceSummary summary = read_tables(events, behaviour).summary;
  EXPECT_EQ(summary.events.user_count, 2);
  EXPECT_EQ(summary.overlap_user_count, 1);
}

TEST_F(ReadAudienceTest, RejectsTablesWithNoCommonUser) {
  behaviour = make_frame({{"user", Numbers{2}}, {"token", Strings{"x"}}});
  EXPECT_TRUE(throws_input_error([&] { read_tables(events, behaviour); }, "No user is in both"));
}

TEST_F(ReadAudienceTest, RejectsMoreClicksThanImpressions) {
  events = make_frame({{"user", Numbers{1, 1}}, {"ad", Numbers{1, 1}}, {"clicks", Numbers{1, 2}}});
  EXPECT_TRUE(throws_input_error([&] { read_tables(events, behaviour); },
                                 "row 2: 2 clicks on 1 impression"));
}

TEST_F(ReadAudienceTest, DiskPartitionsHaveTheTotalsOfTheInputRows) {
  RandomStream random(1);
  const Numbers users = draw_integers(random, 300, 40);
  const Numbers clicks = draw_integers(random, 300, 2);
  std::set<double> known_users;
  Index impression_count = 0;
  double click_count = 0;
  for (Index row = 0; row < std::ssize(users); ++row) {
    if (users[row] == 0) continue;
    known_users.insert(users[row]);
    ++impression_count;
    click_count += clicks[row];
  }
  const Frame rows = make_frame({{"user", users},
                                 {"ad", draw_integers(random, 300, 5)},
                                 {"token", draw_integers(random, 300, 9)},
                                 {"clicks", clicks}});
  const PartitionedAudience audience =
      read_tables(request_disk_partitions(rows, 3), request_disk_partitions(rows, 3));
  ASSERT_EQ(audience.partitions.partitioning.partition_count, 3);
  EXPECT_EQ(audience.summary.overlap_user_count, std::ssize(known_users));
  EXPECT_EQ(audience.summary.events.impressions, impression_count);
  EXPECT_EQ(audience.summary.events.clicks, click_count);
  EXPECT_EQ(audience.summary.token_count, 9);
}

}  // namespace
}  // namespace adsegment::audience
