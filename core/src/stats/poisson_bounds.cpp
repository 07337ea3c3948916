#include "stats/poisson_bounds.hpp"

#include <cmath>

#include "stats/special.hpp"

namespace adsegment::stats {
namespace {

// Returns the 0.975 quantile if `is_upper`, and otherwise the 0.025 quantile, of the gamma
// distribution with `shape` >= 1 and scale 1.
double compute_gamma_quantile(double shape, bool is_upper) {
  // The Wilson-Hilferty approximation has a relative error below 1e-4 from this shape up.
  constexpr double kMinApproximatedShape = 50;
  constexpr int kNewtonStepCount = 5;
  const double z = is_upper ? kNormalQuantile975 : -kNormalQuantile975;
  double x = shape * std::pow(1 - 1 / (9 * shape) + z / (3 * std::sqrt(shape)), 3);
  for (int step = 0; shape < kMinApproximatedShape && step < kNewtonStepCount; ++step) {
    const double density = std::exp((shape - 1) * std::log(x) - x - log_gamma(shape));
    x -= (compute_gamma_cdf(shape, x) - (is_upper ? 0.975 : 0.025)) / density;
  }
  return x;
}

}  // namespace

double compute_poisson_upper_bound(double sum, double squares, double tail_weight) {
  const double mean = sum + tail_weight;
  const double variance = squares + tail_weight * tail_weight;
  return variance / mean * compute_gamma_quantile(mean * mean / variance, true);
}

double compute_poisson_lower_bound(double count) { return compute_gamma_quantile(count, false); }

}  // namespace adsegment::stats
