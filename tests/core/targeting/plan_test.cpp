#include "targeting/plan.hpp"

#include "common/random.hpp"
#include "support.hpp"
#include "targeting/regression.hpp"
#include "targeting/score_distribution.hpp"

namespace adsegment::targeting {
namespace {

class PlanTest : public CoreTest {
 protected:
  FeatureLayout feature_layout{2'000, {}, 0, 0, {}, {}};
};

TEST_F(PlanTest, FlatPriorRecoversEmpiricalGroupRates) {
  DesignMatrix design;
  for (const std::int32_t group : {0, 1}) {
    design.terms.push_back({FeatureLayout::kFirstSegment + group, 1});
    design.end_row({-6, 1'000, group == 0 ? 20.0 : 700.0});
  }
  ClickRegression regression(design, feature_layout, Objective::kCtr);
  regression.solve({1e6, 1e6, 1e6, 1e6, 1e6, 1e6, 1e6}, context);
  EXPECT_NEAR(compute_sigmoid(regression.get_weights()[0].value - 6), 0.02, 0.001);
  EXPECT_NEAR(compute_sigmoid(regression.get_weights()[1].value - 6), 0.7, 0.005);
}

TEST_F(PlanTest, CpcObjectiveRecoversClicksPerUnitCost) {
  DesignMatrix design;
  for (const std::int32_t group : {0, 1}) {
    design.terms.push_back({FeatureLayout::kFirstSegment + group, 1});
    design.end_row({0, 100, group == 0 ? 20.0 : 700.0});
  }
  ClickRegression regression(design, feature_layout, Objective::kCpc);
  regression.solve({1e6, 1e6, 1e6, 1e6, 1e6, 1e6, 1e6}, context);
  EXPECT_NEAR(std::exp(regression.get_weights()[0].value), 0.2, 0.005);
  EXPECT_NEAR(std::exp(regression.get_weights()[1].value), 7, 0.05);
}

TEST_F(PlanTest, EvidenceMaximizationRecoversVarianceFromLowAndHighStarts) {
  RandomStream random(1);
  DesignMatrix design;
  for (std::int32_t group = 0; group < feature_layout.k; ++group) {
    const double click_probability = compute_sigmoid(group % 2 == 0 ? -1.4 : -0.6);
    double clicks = 0;
    for (int trial = 0; trial < 40; ++trial)
      clicks += random.draw_uniform() < click_probability ? 1 : 0;
    design.terms.push_back({FeatureLayout::kFirstSegment + group, 1});
    design.end_row({-1, 40, clicks});
  }
  for (const double initial_variance : {0.01, 2.0}) {
    ClickRegression regression(design, feature_layout, Objective::kCtr);
    Variances variances{1, 1, 1, initial_variance, 1, 1, 1};
    for (int iteration = 0; iteration < 4; ++iteration) {
      regression.solve(variances, context);
      variances = regression.compute_variance_statistics(1, context).update_variances(variances);
    }
    EXPECT_NEAR(variances[kSegments], 0.4 * 0.4, 0.03);
  }
}

TEST_F(PlanTest, ScoreDistributionWeightsByImpressionsAndExcludesTies) {
  const ScoreDistribution distribution({{-2, 1}, {-1, 3}, {-3, 2}, {-2, 2}});
  EXPECT_DOUBLE_EQ(distribution.compute_share_above(-1), 0);
  EXPECT_DOUBLE_EQ(distribution.compute_share_above(-2), 3.0 / 8);
  EXPECT_DOUBLE_EQ(distribution.compute_share_above(-2.5), 6.0 / 8);
  EXPECT_DOUBLE_EQ(distribution.compute_share_above(-9), 1);
}

}  // namespace
}  // namespace adsegment::targeting
