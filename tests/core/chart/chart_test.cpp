#include "chart/chart.hpp"

#include <set>
#include <string>

#include "chart/fixture.hpp"

namespace adsegment::chart {
namespace {

Chart make_curve_chart(const DataPoints& points) {
  Chart chart;
  chart.start_panel();
  chart.select_series("a", {});
  chart.add_curve(points);
  return chart;
}

TEST_F(ChartTest, SortsMarksInDrawingOrderAndRetainsPanelAndSeries) {
  Chart chart;
  chart.start_panel("first");
  chart.select_series("a", {});
  chart.add_mark(Mark::kPoint, {1, 1});
  chart.select_series("b", {}, false);
  chart.add_mark(Mark::kLine, {2, 2});
  chart.start_panel("second");
  chart.select_series("a", {});
  chart.add_mark(Mark::kBar, {3, 3}, {4, 4});
  const Table marks = chart.build_marks_table();
  EXPECT_EQ(to_strings(marks["mark"]), (Strings{"bar", "line", "point"}));
  EXPECT_EQ(to_strings(marks["series"]), (Strings{"a", "b", "a"}));
  EXPECT_EQ(to_numbers(marks["panel"]), (Numbers{2, 1, 1}));
  EXPECT_EQ(to_numbers(chart.build_series_table()["listed"]), (Numbers{1, 0}));
}

TEST_F(ChartTest, SeveralIntervalsFormRibbonWithGaps) {
  const Chart chart = make_curve_chart({{1, {5, 4, 6}}, {2, {6}}, {3, {7, 5, 9}}});
  EXPECT_TRUE(are_near(get_mark_values(chart, "ribbon", "a", "y"), {4, kMissing, 5}));
  EXPECT_TRUE(are_near(get_mark_values(chart, "ribbon", "a", "y_end"), {6, kMissing, 9}));
}

TEST_F(ChartTest, SingleIntervalFormsSegment) {
  const Chart chart = make_curve_chart({{1, {5}}, {2, {6, 4, 8}}});
  EXPECT_EQ(get_mark_values(chart, "segment", "a", "y_end"), Numbers{8});
  EXPECT_EQ(get_mark_values(chart, "ribbon", "a", "y"), Numbers{});
}

TEST_F(ChartTest, SeriesStylesAreDistinctWithoutColour) {
  std::set<std::string> styles;
  for (Index index = 0; index < kDistinctStyleCount; ++index)
    styles.insert(get_series_style(index).dash + get_series_style(index).shape);
  EXPECT_EQ(std::ssize(styles), kDistinctStyleCount);
}

}  // namespace
}  // namespace adsegment::chart
