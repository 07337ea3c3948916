#include "chart/tokens_chart.hpp"

#include <vector>

#include "chart/fixture.hpp"

namespace adsegment::chart {
namespace {

using TokensChartTest = ChartTest;

TEST_F(TokensChartTest, BarsAreSmoothedProbabilitiesInDescendingOrder) {
  lda::LdaModel model;
  model.vocabulary.tokens = make_dictionary(Strings{"a", "b", "c"});
  model.segment_sizes = std::vector<Index>{9, 5, 2};
  model.topics.alpha = Numbers{1, 1};
  model.topics.eta = 1;
  model.topics.by_token = {std::vector<Index>{0, 1, 3, 4},
                           std::vector<lda::TopicCount>{{0, 6}, {0, 2}, {1, 1}, {1, 3}}};
  model.topics = lda::recompute_totals(model.topics);
  const Chart chart = make_tokens_chart(model, 2, {}, context);
  EXPECT_EQ(get_headings(chart), (Strings{"Segment 1\n5 users", "Segment 2\n2 users"}));
  EXPECT_EQ(get_tick_labels(chart.y), (Strings{"a", "b", "c", "b"}));
  EXPECT_TRUE(are_near(get_mark_values(chart, "bar", "Probability", "x_end"),
                       {7.0 / 11, 3.0 / 11, 4.0 / 7, 2.0 / 7}));
}

}  // namespace
}  // namespace adsegment::chart
