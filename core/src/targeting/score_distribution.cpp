#include "targeting/score_distribution.hpp"

#include <algorithm>
#include <utility>

#include "adsegment/common/interrupt.hpp"

namespace adsegment::targeting {
namespace {

// Approximate sample sizes for the prior and for its strength.
constexpr Index kPriorSampleSize = 32'768;
constexpr Index kStrengthAdCount = 2'048;
constexpr Index kStrengthViewersPerAd = 32;
constexpr double kMaxScorePriorStrength = 100;
// The search for a threshold covers every score whose exponential is a finite double.
constexpr double kMaxAbsoluteScore = 700;
constexpr int kBisectionStepCount = 40;

}  // namespace

ScoreDistribution::ScoreDistribution(std::vector<WeightedScore> scores)
    : scores_(std::move(scores)) {
  sort_interruptibly(scores_.begin(), scores_.end(),
                     [](WeightedScore a, WeightedScore b) { return a.score > b.score; });
  double total = 0;
  for (WeightedScore& entry : scores_) entry.impressions = total += entry.impressions;
}

double ScoreDistribution::compute_share_above(double score) const {
  const auto end = std::ranges::partition_point(
      scores_, [&](WeightedScore entry) { return entry.score > score; });
  return end == scores_.begin() ? 0 : end[-1].impressions / scores_.back().impressions;
}

template <class Visit>
void ViewerScores::for_each_training_viewer(Index ad, Index stride, const Visit& visit) const {
  for (Index fold = 0; fold < log_->fold_count; ++fold) {
    if (fold == held_out_fold_) continue;
    const auto [begin, end] = log_->get_viewer_range(ad, fold);
    for (Index i = (begin + stride - 1) / stride * stride; i < end; i += stride) visit(i);
  }
}

ViewerScores::ViewerScores(const evaluation::FoldedEvents& log, Index held_out_fold,
                           std::span<const float> scores, double tie_tolerance)
    : log_(&log), held_out_fold_(held_out_fold), scores_(scores), tie_tolerance_(tie_tolerance) {
  std::vector<ScoreDistribution::WeightedScore> sample;
  for (const Index ad : make_interruptible_range(log.get_ad_count())) {
    for_each_training_viewer(ad, std::ssize(scores) / kPriorSampleSize + 1, [&](Index i) {
      sample.push_back({scores[i], static_cast<double>(log.viewers.items[i].impressions)});
    });
  }
  prior_ = ScoreDistribution(std::move(sample));
  prior_strength_ = estimate_prior_strength();
}

// Under a prior of strength s, any function of the score has a correlation of 1 / (1 + s) between
// two viewers of one ad. The function used here is the score's quantile in `prior_`.
double ViewerScores::estimate_prior_strength() const {
  std::vector<std::pair<double, double>> means_and_variances;
  std::vector<double> counts;
  const Index ad_stride = log_->get_ad_count() / kStrengthAdCount + 1;
  for (Index ad = 0; ad < log_->get_ad_count(); ad += ad_stride) {
    double count = 0;
    double sum = 0;
    double squared_sum = 0;
    const Index viewer_count = std::ssize(log_->get_viewers(ad, 0, log_->fold_count));
    for_each_training_viewer(ad, viewer_count / kStrengthViewersPerAd / 2 + 1, [&](Index i) {
      const double quantile = (prior_.compute_share_above(scores_[i] + tie_tolerance_) +
                               prior_.compute_share_above(scores_[i] - tie_tolerance_)) /
                              2;
      count += 1;
      sum += quantile - 0.5;
      squared_sum += (quantile - 0.5) * (quantile - 0.5);
    });
    if (count < 2) continue;
    means_and_variances.emplace_back(sum / count, (squared_sum - sum * sum / count) / (count - 1));
    counts.push_back(count);
  }
  // Quantiles are centred on their mean under `prior_`, so an ad's mean is its deviation from it.
  double between = 0;
  double within = 0;
  for (Index i = 0; i < std::ssize(counts); ++i) {
    const auto [mean, variance] = means_and_variances[i];
    between += counts[i] * mean * mean - variance;
    within += counts[i] * variance;
  }
  return between > 0 ? std::clamp(within / between, 1.0, kMaxScorePriorStrength)
                     : kMaxScorePriorStrength;
}

AdScoreDistribution::AdScoreDistribution(const ViewerScores& scores, Index ad) : scores_(&scores) {
  std::vector<ScoreDistribution::WeightedScore> viewers;
  double impression_sum = 0;
  double squared_impression_sum = 0;
  scores.for_each_training_viewer(ad, 1, [&](Index i) {
    const double impressions = scores.log_->viewers.items[i].impressions;
    viewers.push_back({scores.scores_[i], impressions});
    impression_sum += impressions;
    squared_impression_sum += impressions * impressions;
  });
  if (viewers.empty()) return;
  viewers_ = ScoreDistribution(std::move(viewers));
  const double effective_viewer_count = impression_sum * impression_sum / squared_impression_sum;
  prior_weight_ = scores.prior_strength_ / (scores.prior_strength_ + effective_viewer_count);
}

double AdScoreDistribution::compute_share_above(double score) const {
  return prior_weight_ * scores_->prior_.compute_share_above(score) +
         (1 - prior_weight_) * viewers_.compute_share_above(score);
}

evaluation::ReachInterval AdScoreDistribution::compute_reach_interval(double score) const {
  const double start = compute_share_above(score + scores_->tie_tolerance_);
  return {static_cast<float>(start),
          static_cast<float>(compute_share_above(score - scores_->tie_tolerance_) - start)};
}

double AdScoreDistribution::find_threshold(double reach) const {
  double lower = -kMaxAbsoluteScore;
  double upper = kMaxAbsoluteScore;
  for (int step = 0; step < kBisectionStepCount; ++step) {
    const double middle = (lower + upper) / 2;
    (compute_share_above(middle) > reach ? lower : upper) = middle;
  }
  return upper;
}

}  // namespace adsegment::targeting
