#include "stats/poisson_bounds.hpp"

#include "support.hpp"

namespace adsegment::stats {
namespace {

// The expected values are Garwood's exact bounds: quantiles of the gamma distribution.
TEST(PoissonBounds, EqualWeightsGiveExactBounds) {
  EXPECT_NEAR(compute_poisson_upper_bound(0, 0, 1), 3.688879, 1e-5);
  EXPECT_NEAR(compute_poisson_upper_bound(1, 1, 1), 5.571643, 1e-5);
  EXPECT_NEAR(compute_poisson_upper_bound(30, 90, 3), 3 * 18.390356, 1e-4);
  EXPECT_NEAR(compute_poisson_upper_bound(100, 100, 1), 121.6268, 0.01);
  EXPECT_NEAR(compute_poisson_lower_bound(1), 0.025318, 1e-5);
  EXPECT_NEAR(compute_poisson_lower_bound(10), 4.795389, 1e-5);
}

}  // namespace
}  // namespace adsegment::stats
