#include "chart/study_charts.hpp"

#include "chart/fixture.hpp"

namespace adsegment::chart {
namespace {

class StudyChartsTest : public ChartTest {
 protected:
  SourceTable summary = make_source({{"k", Numbers{2, 2, 2, 2}},
                                     {"metric", Strings{"lift", "lift", "recall", "token_entropy"}},
                                     {"estimate", Strings(4, "in_sample")},
                                     {"select_by", Strings{"f", "precision", "f", ""}},
                                     {"constraint", Strings(4, "none")},
                                     {"value", Numbers{1, 2, 3, 4}}});
};

TEST_F(StudyChartsTest, LiftChartUsesPrimaryReachAndMarksBestK) {
  const Chart chart = make_lift_chart(make_source({{"k", Numbers{2, 2, 5, 5}},
                                                   {"reach", Numbers{0.1, 0.2, 0.1, 0.2}},
                                                   {"lift", Numbers{9, 1, 8, 3}}}),
                                      5);
  EXPECT_EQ(get_mark_values(chart, "point", "Held out", "y"), (Numbers{1, 3}));
  EXPECT_EQ(get_mark_values(chart, "point", "Best k: 5", "y"), Numbers{3});
}

TEST_F(StudyChartsTest, MetricsChartHasOnePanelPerMetricOfSelectedRule) {
  const Chart chart = make_metrics_chart(summary, {"f", "none"});
  EXPECT_EQ(get_headings(chart), (Strings{"Lift", "Recall"}));
  EXPECT_EQ(get_mark_values(chart, "point", "In sample", "y"), (Numbers{1, 3}));
}

TEST_F(StudyChartsTest, EntropyChartPlotsOnlyEntropies) {
  EXPECT_EQ(get_mark_values(make_entropy_chart(summary), "point", "In sample", "y"), Numbers{4});
}

}  // namespace
}  // namespace adsegment::chart
