#include "targeting/held_out_ranking.hpp"

#include <algorithm>
#include <cmath>

#include "targeting/score_distribution.hpp"

namespace adsegment::targeting {
namespace {

// A viewer counts as at most this many impressions, so that no single user sets the calibration.
constexpr double kMaxCalibrationImpressions = 100;
// The weight, in impressions, of the assumption that nominal reach is accurate.
constexpr double kCalibrationPriorImpressions = 200;

double interpolate_curve(const std::vector<double>& curve, double nominal_reach) {
  const double position = std::clamp(nominal_reach, 0.0, 1.0) * ReachCalibration::kBinCount;
  const Index bin = std::min<Index>(static_cast<Index>(position), ReachCalibration::kBinCount - 1);
  return std::lerp(curve[bin], curve[bin + 1], position - static_cast<double>(bin));
}

evaluation::SegmentChoice make_calibrated_choice(evaluation::ReachInterval interval,
                                                 const std::vector<double>& curve) {
  const double start = interpolate_curve(curve, interval.start);
  const double end = interpolate_curve(curve, double{interval.start} + interval.share);
  return {0, 0, {static_cast<float>(start), static_cast<float>(end - start)}};
}

}  // namespace

void ReachCalibration::add(evaluation::ReachInterval interval, double impressions) {
  constexpr double kMinWidth = 1e-3;
  const double begin = std::clamp(double{interval.start} * kBinCount, 0.0, kBinCount - kMinWidth);
  const double end =
      std::min<double>(begin + std::max(double{interval.share} * kBinCount, kMinWidth), kBinCount);
  const auto add_density = [&](double position, double density) {
    const auto bin = static_cast<Index>(position);
    const double fraction = position - static_cast<double>(bin);
    differences_[bin] += density * (1 - fraction);
    differences_[bin + 1] += density * fraction;
  };
  add_density(begin, impressions / (end - begin));
  add_density(end, -impressions / (end - begin));
}

ReachCalibration& ReachCalibration::operator+=(const ReachCalibration& other) {
  std::ranges::transform(differences_, other.differences_, differences_.begin(), std::plus<>());
  return *this;
}

std::vector<double> ReachCalibration::compute_curve() const {
  std::vector<double> curve(kBinCount + 1);
  double bin_impressions = 0;
  for (int bin = 0; bin < kBinCount; ++bin) {
    bin_impressions += differences_[bin];
    curve[bin + 1] =
        curve[bin] + std::max(bin_impressions, 0.0) + kCalibrationPriorImpressions / kBinCount;
  }
  const double total = curve.back();
  for (double& reach : curve) reach /= total;
  return curve;
}

double ReachCalibration::find_nominal_reach(double reach) const {
  const std::vector<double> curve = compute_curve();
  const auto upper = std::lower_bound(curve.begin() + 1, curve.end() - 1, reach);
  return (static_cast<double>(upper - curve.begin()) - (*upper - reach) / (*upper - upper[-1])) /
         kBinCount;
}

HeldOutRanking::HeldOutRanking(const evaluation::FoldedEvents& log, const Context& context)
    : log_(&log),
      intervals_(log.viewers.items.size()),
      comparison_choices_(
          evaluation::reserve_viewer_choices(log, evaluation::kComparisonFold, context)) {}

void HeldOutRanking::set_intervals(Index ad, Index fold, const GetInterval& get_interval) {
  const auto [begin, end] = log_->get_viewer_range(ad, fold);
  for (Index i = begin; i < end; ++i) intervals_[i] = get_interval(i);
  if (fold + 1 != evaluation::kComparisonFold) return;
  Index index = log_->get_viewer_range(ad, evaluation::kComparisonFold).begin;
  for (evaluation::SegmentChoice& choice : comparison_choices_[ad]) {
    choice = {0, 0, get_interval(index++)};
  }
}

void HeldOutRanking::rank_by_scores(Index fold, std::span<const float> scores, double tie_tolerance,
                                    const Context& context) {
  const ViewerScores viewer_scores(*log_, fold, scores, tie_tolerance);
  for_each_index(context, log_->blocks, [&](Index ad) {
    const AdScoreDistribution distribution(viewer_scores, ad);
    set_intervals(ad, fold,
                  [&](Index i) { return distribution.compute_reach_interval(scores[i]); });
  });
}

std::vector<ReachCalibration> HeldOutRanking::calibrate_folds(const Context& context) const {
  const auto calibrate_block = [&](Block ads, int /*worker*/) {
    partition::ElementwiseSum<ReachCalibration> by_fold;
    by_fold.elements.resize(log_->fold_count);
    for (Index ad = ads.begin; ad < ads.end; ++ad) {
      for (Index fold = 0; fold < log_->fold_count; ++fold) {
        const auto [begin, end] = log_->get_viewer_range(ad, fold);
        for (Index i = begin; i < end; ++i) {
          by_fold.elements[fold].add(
              intervals_[i],
              std::min<double>(log_->viewers.items[i].impressions, kMaxCalibrationImpressions));
        }
      }
    }
    return by_fold;
  };
  return sum_blocks(context, log_->blocks, calibrate_block).elements;
}

double HeldOutRanking::find_nominal_reach(double reach, const Context& context) const {
  ReachCalibration calibration;
  for (const ReachCalibration& fold : calibrate_folds(context)) calibration += fold;
  return reach < 1 ? calibration.find_nominal_reach(reach) : 1;
}

evaluation::HeldOutResult HeldOutRanking::evaluate(int contribution_policy,
                                                   const Context& context) const {
  const std::vector<ReachCalibration> calibrations = calibrate_folds(context);
  const auto get_choices = [&](Index model_fold, Index viewer_fold) {
    ReachCalibration other_folds;
    for (Index fold = 0; fold < log_->fold_count; ++fold) {
      if (fold != model_fold) other_folds += calibrations[fold];
    }
    const std::vector<double> curve = other_folds.compute_curve();
    MutableRaggedArray<evaluation::SegmentChoice> choices =
        evaluation::reserve_viewer_choices(*log_, viewer_fold, context);
    for_each_index(context, log_->blocks, [&](Index ad) {
      const Index first_viewer = log_->get_viewer_range(ad, viewer_fold).begin;
      for (Index i = 0; i < std::ssize(choices[ad]); ++i) {
        choices[ad][i] = make_calibrated_choice(
            viewer_fold == model_fold
                ? intervals_[first_viewer + i]
                : comparison_choices_.items[choices.offsets[ad] + i].reach_interval,
            curve);
      }
    });
    return std::move(choices).to_immutable();
  };
  return evaluation::score_viewer_choices(*log_, get_choices, contribution_policy, context);
}

}  // namespace adsegment::targeting
