#include "chart/layout.hpp"

#include <algorithm>
#include <vector>

#include "chart/fixture.hpp"

namespace adsegment::chart {
namespace {

TEST(LayoutTest, RoundsUpToOneTwoOrFiveTimesPowerOfTen) {
  Numbers values{0.013, 1, 2, 2.1, 51, 1'000};
  std::transform(values.begin(), values.end(), values.begin(), round_up_to_tick);
  EXPECT_TRUE(are_near(values, {0.02, 1, 2, 5, 100, 1'000}));
}

TEST(LayoutTest, LogAxisOmitsOverlappingTicks) {
  EXPECT_EQ(get_tick_labels(make_log_axis("k", {2, 10, 11, 100, 120, 2'000})),
            (Strings{"2", "10", "100", "2,000"}));
}

TEST(LayoutTest, TruncatesLabelsByCharacterOnOneLine) {
  const Column texts(Strings{"ééé", "éééé", "a\nb"});
  EXPECT_EQ(format_label(texts, 0, 3), "ééé");
  EXPECT_EQ(format_label(texts, 1, 3), "ééé...");
  EXPECT_EQ(format_label(texts, 2, 3), "a b");
}

TEST(LayoutTest, FormatsLabelsByColumnType) {
  EXPECT_EQ(format_label(Numbers{kMissing}, 0), "missing");
  EXPECT_EQ(format_label(make_timestamps({86'400}), 0), "1970-01-02 00:00:00 UTC");
  EXPECT_EQ(format_label(std::vector<Index>{9'007'199'254'740'993}, 0), "9007199254740993");
}

TEST(LayoutTest, BalancesPanelsOverRowsOfAtMostFour) {
  std::vector<int> column_counts;
  for (const Index panel_count : {1, 3, 4, 5, 8, 9, 12}) {
    Chart chart;
    arrange_panels(chart, panel_count, 2);
    column_counts.push_back(chart.column_count);
  }
  EXPECT_EQ(column_counts, (std::vector{1, 3, 2, 3, 4, 3, 4}));
}

}  // namespace
}  // namespace adsegment::chart
