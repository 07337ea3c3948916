#include "stats/special.hpp"

// Only scalar functions are used, and GCC warns of the attributes on Eigen's SIMD types.
#define EIGEN_DONT_VECTORIZE
#include <unsupported/Eigen/SpecialFunctions>

namespace adsegment::stats {

double digamma(double x) { return Eigen::numext::digamma(x); }

double log_gamma(double x) { return Eigen::numext::lgamma(x); }

double compute_gamma_cdf(double shape, double x) { return Eigen::numext::igamma(shape, x); }

double compute_t_quantile_975(Index degrees_of_freedom) {
  const auto v = static_cast<double>(degrees_of_freedom);
  if (v > 1'000) {
    // Fisher's expansion is accurate to 1e-12 for v > 1,000, where betainc() loses precision.
    const double z = kNormalQuantile975;
    const double z2 = z * z;
    const double third_order_term = ((3 * z2 + 19) * z2 + 17) * z2 - 15;
    return z +
           z * ((z2 + 1) / 4 + (((5 * z2 + 16) * z2 + 3) / 96 + third_order_term / 384 / v) / v) /
               v;
  }
  double low = kNormalQuantile975;
  double high = 13;
  for (int iteration = 0; iteration < 50; ++iteration) {
    const double t = (low + high) / 2;
    const double tail_probability = Eigen::numext::betainc(v / 2, 0.5, v / (v + t * t));
    (tail_probability > 0.05 ? low : high) = t;
  }
  return low;
}

}  // namespace adsegment::stats
