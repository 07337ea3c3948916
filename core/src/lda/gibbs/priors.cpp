#include "lda/gibbs/priors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/special.hpp"

namespace adsegment::lda::gibbs {
namespace {

constexpr int kFixedPointStepCount = 5;
constexpr double kMinAlpha = 1e-6;
constexpr double kMaxOptimizedPrior = 100;
// A topic whose alpha exceeded both this bound and the mean alpha would occur in every user and be
// the top topic of most, collapsing the segmentation to one segment.
constexpr double kMaxAlphaAboveMean = 0.5;
// The likelihood can favour a prior that is concentrated on a few topics, which are then the top
// topics of nearly all users. The prior is therefore spread over at least this many.
constexpr int kMinEffectiveTopics = 10;
constexpr int kBisectionStepCount = 20;

// Returns the exponential of the entropy of `alpha` after each element's deviation from `mean` is
// multiplied by `factor`.
double compute_effective_topic_count(std::span<const double> alpha, double mean, double factor) {
  double entropy = 0;
  for (const double topic_alpha : alpha) {
    const double share =
        std::lerp(mean, topic_alpha, factor) / (mean * static_cast<double>(alpha.size()));
    entropy -= share * std::log(share);
  }
  return std::exp(entropy);
}

// Returns the largest factor in [0, 1] that leaves at least kMinEffectiveTopics effective topics,
// or 0 if there are not more topics than that.
double find_deviation_factor(std::span<const double> alpha, double mean) {
  if (std::ssize(alpha) <= kMinEffectiveTopics) return 0;
  if (compute_effective_topic_count(alpha, mean, 1) >= kMinEffectiveTopics) return 1;
  double factor = 0;
  for (int step = 1; step <= kBisectionStepCount; ++step) {
    const double candidate = factor + std::ldexp(1.0, -step);
    if (compute_effective_topic_count(alpha, mean, candidate) >= kMinEffectiveTopics) {
      factor = candidate;
    }
  }
  return factor;
}

}  // namespace

// Shrinkage preserves the sum of `alpha`. A bound relative to the mean would lower the mean in
// every step, and drive all elements to 0.
void bound_alpha_asymmetry(std::span<double> alpha) {
  const double mean =
      std::accumulate(alpha.begin(), alpha.end(), 0.0) / static_cast<double>(alpha.size());
  const double factor = find_deviation_factor(alpha, mean);
  for (double& topic_alpha : alpha) {
    topic_alpha =
        std::min(std::lerp(mean, topic_alpha, factor), std::max(mean, kMaxAlphaAboveMean));
  }
}

void optimize_alpha(Priors& priors, const UserHistograms& histograms) {
  std::vector<double>& alpha = priors.alpha;
  for (int step = 0; step < kFixedPointStepCount; ++step) {
    const double denominator = histograms.lengths.sum_digamma_differences(
        std::accumulate(alpha.begin(), alpha.end(), 0.0));
    for (Index topic = 0; topic < std::ssize(alpha); ++topic) {
      const double numerator = histograms.by_topic[topic].sum_digamma_differences(alpha[topic]);
      alpha[topic] =
          std::clamp(alpha[topic] * numerator / denominator, kMinAlpha, kMaxOptimizedPrior);
    }
    bound_alpha_asymmetry(alpha);
  }
}

void optimize_eta(Priors& priors, const WordHistogram& histogram) {
  const auto word_count = static_cast<double>(histogram.active_word_count);
  for (int step = 0; step < kFixedPointStepCount; ++step) {
    double denominator = 0;
    const double empty_topic_term = stats::digamma(word_count * priors.eta);
    for (const Index total : histogram.topic_totals) {
      denominator +=
          stats::digamma(static_cast<double>(total) + word_count * priors.eta) - empty_topic_term;
    }
    const double numerator = histogram.cells.sum_digamma_differences(priors.eta);
    priors.eta = std::clamp(priors.eta * numerator / (word_count * denominator), kMinOptimizedEta,
                            kMaxOptimizedPrior);
  }
}

}  // namespace adsegment::lda::gibbs
