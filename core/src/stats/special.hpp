#pragma once

#include "adsegment/common/array.hpp"

namespace adsegment::stats {

// The 0.975 quantile of the standard normal distribution.
constexpr double kNormalQuantile975 = 1.959963984540054;

double digamma(double x);
// Returns log(Gamma(`x`)). Thread-safe, unlike std::lgamma.
double log_gamma(double x);
// Returns P(X <= `x`) for a gamma variable X with `shape` and scale 1.
double compute_gamma_cdf(double shape, double x);
// Returns the 0.975 quantile of Student's t distribution with `degrees_of_freedom`.
double compute_t_quantile_975(Index degrees_of_freedom);

}  // namespace adsegment::stats
