#include "evaluation/evaluation.hpp"

#include <algorithm>
#include <cmath>

#include "common/ragged_builders.hpp"
#include "evaluation/count_cells.hpp"

namespace adsegment::evaluation {
namespace {

double compute_squared_distance(const Array<float>& first, const Array<float>& second,
                                const Context& /*context*/) {
  double sum = 0;
  for (Index user = 0; user < first.size(); ++user)
    sum += std::pow(double{first[user]} - second[user], 2);
  return sum;
}

}  // namespace

AdScores& AdScores::operator+=(const AdScores& other) {
  total = sum_over_ads({total, other.total});
  held_out += other.held_out;
  in_sample += other.in_sample;
  shuffled += other.shuffled;
  unsegmented += other.unsegmented;
  return *this;
}

LabelCounts& LabelCounts::operator+=(const LabelCounts& other) {
  segment_sizes += other.segment_sizes;
  by_fold += other.by_fold;
  return *this;
}

LabelCounts count_labels(const audience::Events& events, const Segmentation& segmentation,
                         FoldOptions fold_options, const Context& /*context*/) {
  const partition::ElementwiseSum<Index> zeros{std::vector<Index>(segmentation.labels.k + 1)};
  LabelCounts counts{zeros,
                     {std::vector(fold_options.fold_count, zeros)},
                     segmentation.shared_labels,
                     segmentation.fits};
  const Array<lda::Label> labels =
      segmentation.get_out_of_fold_labels(assign_folds(events.users, fold_options));
  for (Index user = 0; user < labels.size(); ++user)
    counts.segment_sizes.elements[labels[user]] += events.by_user[user].empty() ? 0 : 1;
  for (Index fold = 0; fold < fold_options.fold_count; ++fold) {
    for (const lda::Label label : segmentation.labels.by_fold[fold])
      ++counts.by_fold.elements[fold].elements[label];
  }
  return counts;
}

MetricMeans compute_held_out_means(const FoldedEvents& log,
                                   const std::vector<PolicyLiftSums>& by_ad,
                                   const Context& context) {
  return sum_blocks(context, log.blocks, [&](Block block, int /*worker*/) {
    MetricMeans means;
    for (Index ad = block.begin; ad < block.end; ++ad) {
      const Counts counts = get_ad_counts(log, ad);
      if (counts.clicks == 0) continue;
      const PolicyLiftSums& ad_sums = by_ad[ad];
      for (int rule = 0; rule < kRuleCount; ++rule) {
        Metrics metrics = compute_held_out_metrics(ad_sums[get_policy_index(rule)], counts);
        metrics[kLift] =
            ad_sums[kReachCount - 1].baseline_clicks > 0 && !is_missing(metrics[kPrecision])
                ? 0
                : kMissing;
        means.add(rule, metrics);
      }
    }
    return means;
  });
}

std::vector<GainRow> make_gain_rows(Index fold_count, const PolicyLiftSums& total,
                                    const UserSums& user_sums, std::int32_t k) {
  const LiftSums& full_reach_sums = total[kReachCount - 1];
  std::vector<GainRow> rows;
  rows.reserve(kReachCount);
  for (int reach_index = 0; reach_index < kReachCount; ++reach_index) {
    const LiftSums& sums = total[reach_index];
    const UserMoments& moments = user_sums.moments.by_policy[reach_index];
    rows.push_back(
        {k, kReachLevels[reach_index], sums.impressions / full_reach_sums.impressions,
         estimate_lift(sums, moments, fold_count), sums.clicks / full_reach_sums.clicks,
         estimate_detail_gains(user_sums.details.by_policy[reach_index], moments, fold_count)});
  }
  return rows;
}

Counts get_ad_counts(const FoldedEvents& log, Index ad, Index fold) {
  Counts counts;
  for (Index fold_index = 0; fold_index < log.fold_count; ++fold_index) {
    if (fold != kNoFold && fold_index != fold) continue;
    const AdFoldTotals& totals = log.totals[log.get_group_index(ad, fold_index)];
    counts += {static_cast<Index>(totals.impressions), static_cast<Index>(totals.clicks)};
  }
  return counts;
}

Metrics compute_held_out_metrics(const LiftSums& sums, const Counts& ad) {
  Metrics metrics =
      compute_metrics({static_cast<Index>(sums.impressions), static_cast<Index>(sums.clicks)}, ad);
  metrics[kLift] = sums.compute_lift();
  return metrics;
}

Evaluation evaluate_segmentation(const FoldedEvents& log, const Segmentation& segmentation,
                                 std::uint64_t seed, const Context& context) {
  const Index k = segmentation.labels.k;
  const LabelCounts counts =
      count_labels(log.events, segmentation, {log.fold_count, seed}, context);
  const HeldOutResult held_out =
      score_held_out(log, segmentation.labels, kPrimaryReachIndex, context);
  const auto score_labels = [&](const Array<lda::Label>& labels) {
    return score_in_sample(count_cells(log, labels, k, kNoFold, context), log.blocks, k, context);
  };
  const AdScores ads{
      held_out.total, compute_held_out_means(log, held_out.by_ad, context),
      score_labels(segmentation.get_out_of_fold_labels(log.user_folds)),
      score_labels(shuffle_labels(log.events.users, counts.segment_sizes.elements, seed, context)),
      score_unsegmented(log, context)};
  return finish_evaluation(
      ads, held_out.sums, counts,
      held_out.users.clicks.compute_influence(held_out.total[kPrimaryReachIndex]));
}

Evaluation finish_evaluation(const AdScores& ads, const UserSums& user_sums,
                             const LabelCounts& labels,
                             partition::Partitioned<Array<float>> influence) {
  const Index fold_count = labels.fits.size();
  const std::array<UserMoments, kPolicyCount>& moments = user_sums.moments.by_policy;
  Evaluation result;
  result.k = static_cast<std::int32_t>(labels.segment_sizes.elements.size() - 1);
  result.gains = make_gain_rows(fold_count, ads.total, user_sums, result.k);
  for (int rule = 0; rule < kRuleCount; ++rule) {
    const int policy = get_policy_index(rule);
    result.held_out_lift[rule] = estimate_lift(ads.total[policy], moments[policy], fold_count);
  }
  result.ads = ads;
  result.fits = labels.fits;
  for (const auto& [sizes] : labels.by_fold.elements) {
    const Index used_count =
        std::count_if(sizes.begin() + 1, sizes.end(), [](Index size) { return size > 0; });
    result.used_segment_counts.push_back(static_cast<std::int32_t>(used_count));
  }
  result.influence = std::move(influence);
  result.variance_inflation = compute_variance_inflation(ads.total[kPrimaryReachIndex],
                                                         moments[kPrimaryReachIndex], fold_count);
  return result;
}

MetricMeans score_unsegmented(const FoldedEvents& log, const Context& context) {
  const Cells unsegmented_cells =
      build_ragged_array<Cell>(context, log.blocks, [&](Index ad, std::vector<Cell>& out, int) {
        out.push_back({1, 1, get_ad_counts(log, ad), {}, 0});
      });
  return score_in_sample(unsegmented_cells, log.blocks, 1, context);
}

Index find_best_evaluation(const std::vector<Evaluation>& evaluations, const Context& context) {
  const auto get_lift = [](const Evaluation& candidate) {
    return is_missing(candidate.get_primary_lift().value) ? -HUGE_VAL
                                                          : candidate.get_primary_lift().value;
  };
  const auto best =
      std::max_element(evaluations.begin(), evaluations.end(),
                       [&](const auto& a, const auto& b) { return get_lift(a) < get_lift(b); });
  const auto is_within_standard_error = [&](const Evaluation& candidate) {
    const double variance = partition::reduce_partitions<"evaluation.compute_squared_distance",
                                                         compute_squared_distance>(
        context, candidate.influence, best->influence);
    return get_lift(*best) - get_lift(candidate) <= std::sqrt(variance * best->variance_inflation);
  };
  return std::find_if(evaluations.begin(), best, is_within_standard_error) - evaluations.begin();
}

}  // namespace adsegment::evaluation
