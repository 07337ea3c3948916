#include "evaluation/held_out.hpp"

#include "common/simd.hpp"
#include "evaluation/count_cells.hpp"

namespace adsegment::evaluation {
namespace {

template <int kWidth>
PolicyValues score_ad(std::span<const Cell> cells, std::span<const SegmentChoice> choices,
                      const AdFoldTotals& ad, PolicyLiftSums& sums) {
  AdLiftAccumulator accumulator;
  for (Index i = 0; i < std::ssize(cells); ++i) {
    if (cells[i].held_out.impressions > 0)
      accumulator.add(choices[i].compute_weights<kWidth>(), cells[i].held_out);
  }
  return accumulator.finish(ad, sums);
}

UserSums compute_user_sums(const UserMomentPass& pass, const Context& context) {
  // The braces order the two calls: the second may replace contributions that the first writes.
  return {pass.compute_moments(context),
          pass.log->baselines ? compute_detail_sums(pass, context) : DetailSums()};
}

}  // namespace

FoldScore score_cells(const FoldedEvents& log, const Cells& cells, const SegmentPrior& prior,
                      Index fold, std::vector<PolicyLiftSums>& by_ad, const Context& context) {
  FoldScore score{choose_segments(cells, log.blocks, prior, context),
                  Buffer<PolicyValues>(log.get_ad_count())};
  const SimdLevel level = get_simd_level();
  for_each_index(context, log.blocks, [&](Index ad) {
    const AdFoldTotals& totals = log.totals[log.get_group_index(ad, fold)];
    if (totals.impressions == 0) return;
    dispatch_simd(level, [&](auto width) {
      score.mean_weights[ad] = score_ad<width>(cells[ad], score.choices[ad], totals, by_ad[ad]);
    });
  });
  return score;
}

PolicyLiftSums sum_over_ads(const std::vector<PolicyLiftSums>& by_ad) {
  PolicyLiftSums total;
  for (const PolicyLiftSums& sums : by_ad) {
    for (int policy = 0; policy < kPolicyCount; ++policy) total[policy] += sums[policy];
  }
  return total;
}

UserSums& UserSums::operator+=(const UserSums& other) {
  moments += other.moments;
  details += other.details;
  return *this;
}

void UserSums::apply_strata(PolicyLiftSums& total) {
  for (int policy = 0; policy < kPolicyCount; ++policy) {
    const MeasureSums& clicks = details.by_policy[policy].measures[kClickMeasure];
    total[policy].incremental_clicks = clicks.incremental;
    total[policy].baseline_clicks = clicks.selected - clicks.incremental;
    moments.by_policy[policy] = clicks.replace_products(moments.by_policy[policy]);
  }
}

UserSums accumulate_user_sums(const FoldedEvents& log, const FoldLabels& labels,
                              const std::function<FoldScore(Index)>& score_fold,
                              UserContributions& users, const Context& context) {
  UserSums sums;
  SegmentChoices comparison_choices;
  for (Index fold = 0; fold < log.fold_count; ++fold) {
    const FoldScore score = score_fold(fold);
    const auto assign_choices = [&](Index target_fold) {
      return assign_choices_to_viewers(score.choices, log, target_fold, labels.by_fold[fold],
                                       labels.k, context);
    };
    sums += compute_user_sums({&log, fold, score.mean_weights.data(), assign_choices(fold),
                               std::exchange(comparison_choices, {}), &users},
                              context);
    if (fold + 1 == kComparisonFold) comparison_choices = assign_choices(kComparisonFold);
    context.advance_progress(1 / static_cast<double>(log.fold_count));
  }
  return sums;
}

HeldOutResult score_held_out(const FoldedEvents& log, const FoldLabels& labels,
                             int contribution_policy, const Context& context) {
  HeldOutResult result{
      std::vector<PolicyLiftSums>(log.get_ad_count()), {}, {}, {log, contribution_policy}};
  const auto score_fold = [&](Index fold) {
    const Cells cells = count_cells(log, labels.by_fold[fold], labels.k, fold, context);
    return score_cells(log, cells, fit_prior(cells, log.blocks, labels.k, context), fold,
                       result.by_ad, context);
  };
  result.sums = accumulate_user_sums(log, labels, score_fold, result.users, context);
  result.total = sum_over_ads(result.by_ad);
  if (log.events.schema.has_strata) result.sums.apply_strata(result.total);
  return result;
}

HeldOutResult score_viewer_choices(const FoldedEvents& log,
                                   const std::function<SegmentChoices(Index, Index)>& get_choices,
                                   int contribution_policy, const Context& context) {
  HeldOutResult result{{}, {}, {}, {log, contribution_policy}};
  Buffer<PolicyValues> mean_weights(log.get_ad_count());
  for (Index fold = 0; fold < log.fold_count; ++fold) {
    const SegmentChoices choices = get_choices(fold, fold);
    const auto sum_ads = [&](Block ads, int /*worker*/) {
      PolicyLiftSums sums;
      for (Index ad = ads.begin; ad < ads.end; ++ad) {
        if (choices[ad].empty()) continue;
        AdLiftAccumulator accumulator;
        const SegmentChoice* choice = choices[ad].data();
        for (const Viewer viewer : log.viewers[log.get_group_index(ad, fold)]) {
          accumulator.add(choice++->compute_weights<kMinRegisterWidth>(),
                          {viewer.impressions, viewer.clicks});
        }
        mean_weights[ad] = accumulator.finish(log.totals[log.get_group_index(ad, fold)], sums);
      }
      return sums;
    };
    result.total =
        sum_over_ads({result.total, sum_over_ads(map_blocks(context, log.blocks, sum_ads))});
    result.sums += compute_user_sums(
        {&log, fold, mean_weights.data(), choices,
         fold == kComparisonFold ? get_choices(fold - 1, fold) : SegmentChoices(), &result.users},
        context);
  }
  if (log.events.schema.has_strata) result.sums.apply_strata(result.total);
  return result;
}

}  // namespace adsegment::evaluation
