#include "evaluation/metrics.hpp"

#include <cmath>
#include <numeric>
#include <vector>

#include "inputs.hpp"

namespace adsegment::evaluation {
namespace {

using MetricsTest = CoreTest;

TEST_F(MetricsTest, EveryElementOfMissingMetricsIsMissing) {
  EXPECT_TRUE(are_near(to_vector(kMissingMetrics), Numbers(kMetricCount, kMissing)));
}

TEST_F(MetricsTest, MatchDefinitions) {
  const Metrics metrics = compute_metrics({20, 5}, {100, 10});
  EXPECT_DOUBLE_EQ(metrics[kLift], 1.5);
  EXPECT_DOUBLE_EQ(metrics[kPrecision], 0.25);
  EXPECT_DOUBLE_EQ(metrics[find_metric_index("recall")], 0.5);
  EXPECT_DOUBLE_EQ(metrics[find_metric_index("f")], 2 / (1 / 0.25 + 1 / 0.5));
}

TEST_F(MetricsTest, AreMissingOnlyIfDenominatorIsZero) {
  EXPECT_TRUE(are_near(to_vector(compute_metrics({0, 0}, {100, 10})), {kMissing, kMissing, 0, 0}));
  EXPECT_TRUE(are_near(to_vector(compute_metrics({20, 0}, {100, 0})), {kMissing, 0, kMissing, 0}));
}

TEST_F(MetricsTest, InSampleMeansExcludeAdsWithoutClicks) {
  const Cells cells{std::vector<Index>{0, 2, 3}, std::vector<Cell>{{1, 100, {100, 2}, {}, 100},
                                                                   {2, 100, {100, 6}, {}, 100},
                                                                   {1, 50, {50, 0}, {}, 50}}};
  const MetricMeans means = score_in_sample(cells, make_even_blocks(2), 2, context);
  EXPECT_EQ(means.click_entropy.get_count(), 1);
  EXPECT_NEAR(means.by_rule[0][kLift].compute_estimate().value, 0.06 / 0.04 - 1, 1e-12);
  EXPECT_NEAR(means.click_entropy.compute_estimate().value,
              -0.25 * std::log2(0.25) - 0.75 * std::log2(0.75), 1e-12);
  EXPECT_NEAR(means.click_entropy_per_impression.compute_estimate().value,
              -0.01 * std::log2(0.01) - 0.03 * std::log2(0.03), 1e-12);
}

TEST_F(MetricsTest, ShuffledLabelsAreProportionalToSegmentSizes) {
  Numbers users(10'000);
  std::iota(users.begin(), users.end(), 1);
  Numbers shares(4);
  for (const lda::Label label : shuffle_labels(make_dictionary(users), {0, 1, 0, 3}, 1, context))
    shares.at(label) += 1e-4;
  EXPECT_TRUE(are_near(shares, {0, 0.25, 0, 0.75}, 0.02));
  EXPECT_EQ(shares[0] + shares[2], 0);
}

}  // namespace
}  // namespace adsegment::evaluation
