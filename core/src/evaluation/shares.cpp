#include "evaluation/shares.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace adsegment::evaluation {
namespace {

// Poisson log-likelihood ratio that about 1 cell in 10,000 exceeds by chance.
constexpr double kOutlierThreshold = 7;

bool is_outlier(const Cell& cell, const AdTotals& ad, double overall_share) {
  const double observed = ad.users_per_impression * static_cast<double>(cell.training.impressions);
  const double expected =
      ad.users_per_impression * static_cast<double>(ad.counts.impressions) * overall_share;
  const double residual = observed - expected;
  // The squared-residual test is a cheaper necessary condition for the likelihood-ratio test.
  const double threshold = cell.user_count > 1 ? 2 * kOutlierThreshold * expected : HUGE_VAL;
  return residual * std::abs(residual) > threshold &&
         observed * std::log(observed / expected) - residual > kOutlierThreshold;
}

}  // namespace

double SharePrior::sum_squared_shares() const {
  return std::inner_product(impression_shares.begin(), impression_shares.end(),
                            impression_shares.begin(), 0.0);
}

double SharePrior::predict(std::span<const Cell> cells, const AdTotals& ad,
                           std::vector<double>& shares) const {
  const double per_impression = 1 / static_cast<double>(std::max<Index>(ad.counts.impressions, 1));
  shares.assign(std::ssize(cells), -1);
  double inlier_observed_share = 1;
  double inlier_overall_share = 1;
  for (Index i = 0; i < std::ssize(cells); ++i) {
    if (!is_outlier(cells[i], ad, impression_shares[cells[i].segment])) continue;
    shares[i] = static_cast<double>(cells[i].training.impressions) * per_impression;
    inlier_observed_share -= shares[i];
    inlier_overall_share -= impression_shares[cells[i].segment];
  }
  const double inlier_user_count =
      std::max(inlier_observed_share, 0.0) * ad.users_per_impression / per_impression;
  const double credibility = inlier_user_count / (inlier_user_count + strength);
  const double scale =
      inlier_overall_share > 1e-12
          ? (1 - credibility) * std::max(inlier_observed_share, 0.0) / inlier_overall_share
          : 0;
  for (Index i = 0; i < std::ssize(cells); ++i) {
    if (shares[i] >= 0) continue;
    shares[i] = credibility * static_cast<double>(cells[i].training.impressions) * per_impression +
                scale * impression_shares[cells[i].segment];
  }
  return scale;
}

ShareOverdispersion compute_share_overdispersion(const SharePrior& prior, double squared_share_sum,
                                                 std::span<const Cell> cells, const AdTotals& ad) {
  double sum = 0;
  double squares = 0;
  double same_segment_pairs = 0;
  double overall_share = 1;
  double overall_squares = squared_share_sum;
  for (const Cell& cell : cells) {
    const double share = prior.impression_shares[cell.segment];
    if (is_outlier(cell, ad, share)) {
      overall_share -= share;
      overall_squares -= share * share;
    } else {
      const auto cell_impressions = static_cast<double>(cell.training.impressions);
      sum += cell_impressions;
      squares += cell.squared_impressions;
      same_segment_pairs += cell_impressions * cell_impressions - cell.squared_impressions;
    }
  }
  if (sum * sum <= squares) return {};
  const double chance_probability = overall_squares / (overall_share * overall_share);
  const double effective_user_count = sum * sum / squares;
  return {effective_user_count * (same_segment_pairs / (sum * sum - squares) - chance_probability),
          effective_user_count * (1 - chance_probability)};
}

ShareOverdispersion& ShareOverdispersion::operator+=(const ShareOverdispersion& other) {
  excess += other.excess;
  max_excess += other.max_excess;
  return *this;
}

double ShareOverdispersion::estimate_strength() const {
  constexpr double kMinCorrelation = 1e-6;
  const double correlation = max_excess > 0 ? excess / max_excess : 0;
  return 1 / std::clamp(correlation, kMinCorrelation, 1 - kMinCorrelation) - 1;
}

}  // namespace adsegment::evaluation
