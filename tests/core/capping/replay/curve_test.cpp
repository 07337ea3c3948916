#include "capping/replay/curve.hpp"

#include <vector>

#include "capping/replay/fixture.hpp"

namespace adsegment::capping {
namespace {

class CurveTest : public ReplayTest {
 protected:
  Curves compute_curves(const PartitionedLog& source, const ReplayOptions& options,
                        const Strings& by = {}) const {
    return finalize_curves(
        accumulate_curves(source, options, make_breakdown(source, by, context), context).sums,
        options, make_breakdown(source, by, context));
  }
};

Numbers get_estimates(const ReplayResult& result) {
  return {result.profit.value, result.profit.lower, result.profit.upper,
          result.gain.value,   result.gain.lower,   result.gain.upper};
}

TEST_F(CurveTest, EachRowEqualsReplayOfItsCap) {
  std::vector<CountingOptions> combinations =
      list_counting_options({Period::kLifetime, Period::kDay});
  combinations.push_back({.per = Period::kDay, .window = WindowType::kRolling});
  combinations.push_back({.per = Period::kDay, .window = WindowType::kFirstImpression});
  combinations.push_back({.min_gap = {Period::kMinute, 5}, .other_caps = {{Period::kHour, 3}}});
  for (const CountingOptions& counting : combinations) {
    const ReplayOptions options = make_options(counting, impressions[100].time);
    const Curves curves = compute_curves(log, options);
    ASSERT_GT(curves.rows.size(), 5);
    for (Index row = 0; row < std::ssize(curves.rows); ++row) {
      SCOPED_TRACE(format_counting(counting) + ", cap " + format_number(curves.caps[row]));
      const ReplayResult expected = replay_cap(curves.caps[row], options);
      EXPECT_EQ(get_raw_totals(curves.rows[row].totals), get_raw_totals(expected.totals));
      EXPECT_TRUE(are_near(get_estimates(curves.rows[row]), get_estimates(expected)));
    }
  }
}

TEST_F(CurveTest, EachGroupEndsAtItsHighestEffectiveCap) {
  log = read_impressions({{1, 1, 1, 1, 0, 1}, {1, 1, 2, 1, 0, 1}, {1, 2, 3, 1, 0, 1}});
  const Curves curves = compute_curves(log, make_options({}), {"campaign"});
  EXPECT_EQ(curves.groups, (std::vector<Index>{0, 0, 0, 1, 1}));
  EXPECT_EQ(curves.caps, (Numbers{1, 2, kNoCap, 1, kNoCap}));
}

TEST_F(CurveTest, DiskPartitionsGiveSameCurvesAsMemory) {
  const Curves expected = compute_curves(log, make_options({}), {"campaign"});
  const Curves actual =
      compute_curves(read_impressions(impressions, 4), make_options({}), {"campaign"});
  ASSERT_EQ(actual.caps, expected.caps);
  for (Index row = 0; row < std::ssize(expected.rows); ++row) {
    EXPECT_TRUE(are_near(get_estimates(actual.rows[row]), get_estimates(expected.rows[row])));
  }
}

}  // namespace
}  // namespace adsegment::capping
