#include "chart/cap_charts.hpp"

#include <cstdint>
#include <vector>

#include "capping/window/counting.hpp"
#include "chart/fixture.hpp"

namespace adsegment::chart {
namespace {

using capping::kNoCap;

class CapChartsTest : public ChartTest {
 protected:
  Chart plot_profits(const Strings& groups, const Numbers& caps, const Numbers& profits) const {
    return make_profit_chart(make_source({{"group", groups},
                                          {"cap", caps},
                                          {"impressions", Numbers(caps.size(), 1)},
                                          {"profit", profits}}));
  }
};

TEST_F(CapChartsTest, ViewBarsAreSharesOfClicks) {
  EXPECT_EQ(get_mark_values(make_views_chart({4, 1, 2, 1}), "bar", "Clicks", "y_end"),
            (Numbers{0.5, 0.25, 0, 0.25}));
}

TEST_F(CapChartsTest, LastViewBarIncludesOutliers) {
  std::vector<std::int32_t> views(200, 2);
  views[0] = 1'000;
  const Chart chart = make_views_chart(views);
  EXPECT_EQ(get_mark_values(chart, "bar", "Clicks", "y_end"), (Numbers{0, 1}));
  EXPECT_EQ(get_tick_labels(chart.x), (Strings{"1", "2+"}));
}

TEST_F(CapChartsTest, MarksHighestProfitOnlyIfItExceedsUncappedProfit) {
  const Chart chart = plot_profits({"a", "a", "a", "b", "b", "b"}, {kNoCap, 2, 1, 1, 2, kNoCap},
                                   {4, 7, 5, 1, 2, 3});
  EXPECT_EQ(get_headings(chart), (Strings{"group: a", "group: b"}));
  EXPECT_EQ(get_mark_values(chart, "line", "With the cap", "y"), (Numbers{5, 7, 1, 2}));
  EXPECT_EQ(get_mark_values(chart, "line", "No cap", "y"), (Numbers{4, 4, 3, 3}));
  EXPECT_EQ(get_mark_values(chart, "point", "Highest profit", "y"), Numbers{7});
}

TEST_F(CapChartsTest, RejectsDuplicateCap) {
  EXPECT_TRUE(throws_input_error([&] { plot_profits({"a", "a"}, {1, 1}, {1, 2}); }, "cap twice"));
}

TEST_F(CapChartsTest, ComparisonListsMethodsFromTopWithIntervals) {
  const Chart chart = make_comparison_chart(make_source({{"method", Strings{"global", "rules"}},
                                                         {"gain", Numbers{3, -1}},
                                                         {"lower", Numbers{2, -4}},
                                                         {"upper", Numbers{5, 1}}}));
  EXPECT_EQ(get_tick_labels(chart.y), (Strings{"global", "rules"}));
  EXPECT_EQ(get_mark_values(chart, "bar", "Gain", "x_end"), (Numbers{3, -1}));
  EXPECT_EQ(get_mark_values(chart, "segment", "Interval", "x"), (Numbers{2, -4}));
  EXPECT_EQ(get_mark_values(chart, "segment", "Interval", "y"), (Numbers{2, 1}));
}

}  // namespace
}  // namespace adsegment::chart
