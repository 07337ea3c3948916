#include "audience/time_split.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "audience/fixture.hpp"

namespace adsegment::audience {
namespace {

class TimeSplitTest : public AudienceTest {
 protected:
  // Reads the rows of one user. The ad or token of each row equals its time.
  PartitionedAudience split_rows(const Numbers& event_times, const Numbers& behaviour_times,
                                 std::optional<double> split = std::nullopt) {
    const Numbers ones(event_times.size(), 1);
    return read_tables(
        make_frame({{"user", ones}, {"ad", event_times}, {"clicks", ones}, {"time", event_times}}),
        make_frame({{"user", Numbers(behaviour_times.size(), 1)},
                    {"token", behaviour_times},
                    {"time", behaviour_times}}),
        split);
  }
};

TEST_F(TimeSplitTest, SplitTimeIsInclusiveForEventsAndExclusiveForBehaviour) {
  const PartitionedAudience audience = split_rows({4, 5, 6}, {4, 5, 6}, 5);
  EXPECT_EQ(format_exposures(audience), (Strings{"1 5: 1/1", "1 6: 1/1"}));
  EXPECT_EQ(format_documents(audience), (Strings{"1 4: 1", "1 ad=4: 1", "1 clicked=4: 1"}));
  EXPECT_EQ(count_by_rule(audience.summary.removals), CountsByRule{});
  EXPECT_EQ(count_by_rule(audience.summary.removals, &Removal::behaviour_row_count),
            (CountsByRule{{"after_split", 2}}));
}

TEST_F(TimeSplitTest, DefaultsToFirstEventIfMostBehaviourPrecedesIt) {
  EXPECT_EQ(split_rows({30, 10, 20}, {1, 2, 25}).summary.split, "10");
}

TEST_F(TimeSplitTest, OtherwiseDefaultsToExactMedianEventTime) {
  RandomStream random(1);
  Numbers times = draw_integers(random, 20'001, 1'000'000'000);
  const std::string split = split_rows(times, {-2, 2e9}).summary.split;
  std::sort(times.begin(), times.end());
  EXPECT_EQ(split, format_number(times[10'000]));
}

TEST_F(TimeSplitTest, RejectsSplitThatEmptiesEitherTable) {
  EXPECT_TRUE(throws_input_error([&] { split_rows({5}, {2}, 2); }, "No behaviour is from before"));
  EXPECT_TRUE(throws_input_error([&] { split_rows({5}, {2}, 6); }, "No event is from after"));
}

}  // namespace
}  // namespace adsegment::audience
