#include "simulation/distributions.hpp"
#include "stats/gamma_poisson.hpp"
#include "stats/mean.hpp"
#include "support.hpp"

namespace adsegment::stats {
namespace {

TEST(Student, MatchesReferenceQuantiles) {
  EXPECT_NEAR(compute_t_quantile_975(1), 12.7062, 1e-4);
  EXPECT_NEAR(compute_t_quantile_975(10), 2.2281, 1e-4);
  EXPECT_NEAR(compute_t_quantile_975(1'000), 1.96234, 1e-5);
  EXPECT_NEAR(compute_t_quantile_975(2'000), 1.96115, 1e-5);
}

TEST(Mean, MergeEqualsSinglePassAccumulation) {
  RunningMean first;
  RunningMean second;
  for (const double value : {1.0, 2.0}) first.add(value);
  for (const double value : {6.0, kMissing}) second.add(value);
  first += second;
  EXPECT_EQ(first.get_missing_count(), 1);
  EXPECT_DOUBLE_EQ(first.compute_estimate().value, 3);
  EXPECT_NEAR(first.compute_estimate().upper, 3 + 4.302653 * std::sqrt(7.0 / 3), 1e-5);
}

double fit_prior_strength(int shape) {
  RandomStream random(shape);
  GammaPoisson counts;
  for (int i = 0; i < 30'000; ++i) {
    const double expected = std::exp(1.5 * simulation::draw_normal(random));
    counts.add(simulation::draw_poisson(
                   random, expected * (shape > 0 ? simulation::draw_gamma(random, shape) : 1)),
               expected);
  }
  return counts.estimate_shape();
}

TEST(GammaPoisson, RecoversTrueShape) {
  EXPECT_NEAR(fit_prior_strength(1), 1, 0.05);
  EXPECT_NEAR(fit_prior_strength(8), 8, 0.6);
  EXPECT_GT(fit_prior_strength(0), 300);
}

}  // namespace
}  // namespace adsegment::stats
