#include "evaluation/lift.hpp"

#include <algorithm>
#include <cmath>

namespace adsegment::evaluation {
namespace {

// Returns V, the sum over users of (((1 + L) d - L o) / B)^2.
double compute_naive_variance(const LiftSums& sums, const UserMoments& moments) {
  const double lift = sums.compute_lift();
  const double sum = (1 + lift) * (1 + lift) * moments.sum_dd -
                     2 * (1 + lift) * lift * moments.sum_do + lift * lift * moments.sum_oo;
  return std::max(sum, 0.0) / (sums.baseline_clicks * sums.baseline_clicks);
}

}  // namespace

LiftSums& LiftSums::operator+=(const LiftSums& other) {
  impressions += other.impressions;
  clicks += other.clicks;
  incremental_clicks += other.incremental_clicks;
  baseline_clicks += other.baseline_clicks;
  return *this;
}

UserMoments& UserMoments::operator+=(const UserMoments& other) {
  sum_dd += other.sum_dd;
  sum_do += other.sum_do;
  sum_oo += other.sum_oo;
  disagreement += other.disagreement;
  weight_variation += other.weight_variation;
  return *this;
}

double compute_variance_inflation(const LiftSums& sums, const UserMoments& moments,
                                  Index fold_count) {
  if (sums.incremental_clicks <= 0) return 2;
  return compute_variance_inflation(sums.compute_lift(), compute_naive_variance(sums, moments),
                                    moments, fold_count);
}

double compute_variance_inflation(double estimate, double variance, const UserMoments& moments,
                                  Index fold_count) {
  if (moments.weight_variation <= 0 || estimate == 0) return 2;
  // Two folds' training sets differ in 1 of `fold_count` - 1 parts, so `disagreement` estimates
  // 2 / (`fold_count` - 1) times the part of `weight_variation` that is training noise.
  const double noise_fraction =
      static_cast<double>(fold_count - 1) * moments.disagreement / (2 * moments.weight_variation);
  // Choices can agree by chance. This term is at least 1, forcing a factor of 2, if L is not
  // significant under variance 2 V.
  const double inverse_significance =
      2 * stats::kNormalQuantile975 * stats::kNormalQuantile975 * variance / std::pow(estimate, 2);
  return 1 + std::min(1.0, std::max(noise_fraction, inverse_significance));
}

// A count's variance is proportional to its mean, so, as in Wilson's interval, each endpoint uses
// the variance at that endpoint. With R = 1 + L, the variance at ratio r is v r, where v is the
// inflation factor times V / R (times the Poisson value 1 / B if R is 0). Solving
// (r - R)^2 = z^2 v r gives r = R + h +/- sqrt(h (h + 2 R)), with h = z^2 v / 2.
stats::Estimate estimate_lift(const LiftSums& sums, const UserMoments& moments, Index fold_count) {
  const double lift = sums.compute_lift();
  if (is_missing(lift)) return {};
  const double ratio = std::max(1 + lift, 0.0);
  const double variance_per_ratio =
      ratio > 1e-9 ? compute_naive_variance(sums, moments) / ratio : 1 / sums.baseline_clicks;
  const double center_shift = stats::kNormalQuantile975 * stats::kNormalQuantile975 *
                              compute_variance_inflation(sums, moments, fold_count) *
                              variance_per_ratio / 2;
  const double margin = std::sqrt(center_shift * (center_shift + 2 * ratio));
  return {lift, lift + center_shift - margin, lift + center_shift + margin};
}

}  // namespace adsegment::evaluation
