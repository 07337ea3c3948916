#include "chart/ads_chart.hpp"

#include "chart/fixture.hpp"

namespace adsegment::chart {
namespace {

Chart plot_ads(const Numbers& recalls, const Numbers& precisions) {
  return make_ads_chart(make_table({{"recall", recalls}, {"precision", precisions}}), 2, {}, false);
}

TEST(AdsChartTest, BinsAdsByRecallAndPrecision) {
  // The bins are 0.05 wide and 0.005 high.
  const Chart chart = plot_ads({0.01, 0.02, 1, kMissing}, {0.011, 0.012, 0.099, 0.5});
  EXPECT_EQ(get_tick_labels(chart.y).back(), "10%");
  EXPECT_TRUE(are_near(get_mark_values(chart, "bar", "2 to 3 ads", "x"), {0}));
  EXPECT_TRUE(are_near(get_mark_values(chart, "bar", "2 to 3 ads", "y"), {0.01}));
  EXPECT_TRUE(are_near(get_mark_values(chart, "bar", "1 ad", "x"), {0.95}));
  EXPECT_TRUE(are_near(get_mark_values(chart, "bar", "1 ad", "y"), {0.095}));
}

TEST(AdsChartTest, ThrowsIfNoAdHasBothMetrics) {
  EXPECT_TRUE(throws_input_error([] { plot_ads({kMissing}, {0.1}); }, "No ad has"));
}

}  // namespace
}  // namespace adsegment::chart
