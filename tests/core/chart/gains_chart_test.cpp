#include "chart/gains_chart.hpp"

#include <string>

#include "chart/fixture.hpp"

namespace adsegment::chart {
namespace {

class GainsChartTest : public ChartTest {
 protected:
  SourceTable make_gains(const std::string& group_name, const Column& groups,
                         const Numbers& lifts) const {
    const Numbers halves(lifts.size(), 0.5);
    return make_source({{group_name, groups},
                        {"lift", lifts},
                        {"reach", halves},
                        {"reach_observed", halves},
                        {"recall", halves}});
  }
};

TEST_F(GainsChartTest, SamplesValuesOfKAndDrawsBestLast) {
  const Numbers k_values{1, 2, 3, 4, 5, 6, 7, 8, 9};
  EXPECT_EQ(get_series_names(make_study_gains_chart(make_gains("k", k_values, k_values), 4, {})),
            (Strings{"k = 1", "k = 3", "k = 5", "k = 7", "k = 9", "k = 4 (best)", "Unsegmented"}));
}

TEST_F(GainsChartTest, PlotsLiftThenRecallForEachMethod) {
  const Chart chart =
      make_plan_gains_chart(make_gains("method", Strings{"scores", "segments"}, {3, 2}));
  EXPECT_EQ(get_mark_values(chart, "point", "Scores", "y"), (Numbers{3, 0.5}));
  EXPECT_EQ(get_mark_values(chart, "point", "Segments", "y"), (Numbers{2, 0.5}));
  EXPECT_EQ(get_mark_values(chart, "line", "Unsegmented", "y"), (Numbers{0, 0, 0, 1}));
}

TEST_F(GainsChartTest, ReportsMissingColumn) {
  EXPECT_TRUE(throws_input_error([&] { make_plan_gains_chart(make_gains("k", Numbers{2}, {1})); },
                                 R"(no column "method")"));
}

}  // namespace
}  // namespace adsegment::chart
