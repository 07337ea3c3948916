#include "targeting/gains.hpp"

#include <algorithm>
#include <cmath>

#include "lda/fit.hpp"
#include "targeting/baselines.hpp"
#include "targeting/list_ranking.hpp"
#include "targeting/trainer.hpp"

namespace adsegment::targeting {
namespace {

// One method's gains, with what a paired comparison at one reach needs.
struct MeasuredMethod {
  MethodGains gains;
  stats::Estimate benefit;
  // Each user's influence on `benefit`.
  Array<float> influence;
  evaluation::UserMoments moments;
};

MeasuredMethod summarize_method(const evaluation::HeldOutResult& result, Index fold_count,
                                Objective objective) {
  std::vector<MethodGains::Gain> gains;
  std::vector<evaluation::DetailGains> details;
  for (const evaluation::GainRow& row :
       evaluation::make_gain_rows(fold_count, result.total, result.sums, 0)) {
    gains.push_back({row.reach_observed, row.lift, row.recall});
    details.push_back(row.details);
  }
  const int policy = result.users.policy;
  MeasuredMethod method{{std::move(gains), std::move(details), {}},
                        {},
                        result.users.clicks.compute_influence(result.total[policy]),
                        result.sums.moments.by_policy[policy]};
  method.benefit = method.gains.get_benefit(objective, policy);
  if (objective == Objective::kCtr) return method;
  // The benefit is 1 - (1 + the lift of cost) / (1 + the lift of clicks).
  const evaluation::LiftSums cost_sums =
      result.sums.details.by_policy[policy].measures[evaluation::kCostMeasure].to_lift_sums();
  const Array<float> cost_influence = result.users.cost.compute_influence(cost_sums);
  const double click_ratio = 1 + result.total[policy].compute_lift();
  const double cpc_ratio = 1 - method.benefit.value;
  Buffer<float> influence(cost_influence.size());
  std::ranges::transform(method.influence, cost_influence, influence.begin(),
                         [&](double clicks, double cost) {
                           return static_cast<float>((cpc_ratio * clicks - cost) / click_ratio);
                         });
  method.influence = std::move(influence);
  return method;
}

stats::Estimate compare_paired(const MeasuredMethod& method, const MeasuredMethod& baseline,
                               Index fold_count) {
  const double difference = method.benefit.value - baseline.benefit.value;
  if (is_missing(difference)) return {};
  double variance = 0;
  for (const Index user : make_interruptible_range(method.influence.size())) {
    variance += std::pow(double{method.influence[user]} - baseline.influence[user], 2);
  }
  variance *=
      evaluation::compute_variance_inflation(difference, variance, method.moments, fold_count);
  const double margin = stats::kNormalQuantile975 * std::sqrt(variance);
  return {difference, difference - margin, difference + margin};
}

// The choices of the three methods for every fold's held-out users.
struct FoldChoices {
  evaluation::FoldLabels segments;
  HeldOutRanking lists;
  HeldOutRanking scores;
};

void choose_in_fold(const audience::Audience& audience, const evaluation::FoldedEvents& log,
                    Index fold, const FeatureLayout& base_layout, const GainOptions& options,
                    FoldChoices& choices, const Context& context) {
  const audience::Corpus& corpus = audience.corpus;
  const std::vector<Code> training_users =
      evaluation::select_training_users(corpus, log.user_folds, fold);
  const lda::Topics topics =
      lda::fit_topics(corpus, training_users, options.lda, context.make_subcontext(0.6)).topics;
  const FeatureLayout layout = add_token_features(base_layout, corpus, training_users, topics, {});
  const UserFeatures users = compute_user_features(layout, topics, audience, {}, log.events.ads,
                                                   context.make_subcontext(0.1));
  choices.segments.by_fold.push_back(users.labels);

  const ScoreTrainer trainer(log, fold, layout, users, options.objective, options.lda.seed,
                             context.make_subcontext(0.1));
  Buffer<float> scores(log.viewers.items.size());
  for_each_index(context, log.blocks, [&](Index ad) {
    trainer.fit(ad, scores, context);
    context.advance_progress(0.2 / static_cast<double>(log.get_ad_count()));
  });
  choices.scores.rank_by_scores(fold, scores, kScoreTieTolerance, context);

  const TierFit tiers =
      fit_tiers(log, fold, layout.k, users, trainer.fit_user_weights(context), context);
  const ListRanker ranker(log, fold, layout.k, users.labels, tiers, context);
  for_each_index(context, log.blocks, [&](Index ad) {
    context.poll();
    const std::vector<RankedList> lists = ranker.rank_lists(ad);
    choices.lists.set_intervals(
        ad, fold, [&](Index i) { return lists[tiers.lists[log.viewers.items[i].user]].interval; });
  });
}

}  // namespace

stats::Estimate MethodGains::get_benefit(Objective objective, Index reach_index) const {
  if (gains.empty()) return {};
  if (objective == Objective::kCtr) return gains[reach_index].lift;
  const stats::Estimate& change = details[reach_index].cpc_change;
  return {-change.value, -change.upper, -change.lower};
}

int find_nearest_reach_index(double reach) {
  const auto get_distance = [&](double level) { return std::abs(level - reach); };
  return static_cast<int>(std::ranges::min_element(evaluation::kReachLevels, {}, get_distance) -
                          evaluation::kReachLevels.begin());
}

PlanGains measure_gains(const audience::Audience& audience, const evaluation::FoldedEvents& log,
                        const FeatureLayout& base_layout, const GainOptions& options,
                        const Context& context) {
  const int policy = find_nearest_reach_index(options.reach);
  std::array<MeasuredMethod, kMethodCount> methods;
  const auto measure_ranking = [&](Method method, const HeldOutRanking& ranking) {
    methods[method] =
        summarize_method(ranking.evaluate(policy, context), log.fold_count, options.objective);
  };
  measure_ranking(kActivityBaseline, rank_by_activity(log, audience.corpus, context));
  if (base_layout.history.is_present()) {
    measure_ranking(kPastCtrBaseline,
                    rank_by_past_ctr(log, {base_layout.history, audience.history}, context));
  }
  FoldChoices choices{{options.lda.k, {}}, {log, context}, {log, context}};
  for (Index fold = 0; fold < log.fold_count; ++fold) {
    choose_in_fold(audience, log, fold, base_layout, options, choices,
                   context.make_subcontext(0.95 / static_cast<double>(log.fold_count)));
  }
  methods[kSegmentMethod] = summarize_method(
      evaluation::score_held_out(log, choices.segments, policy, context.make_subcontext(0.05)),
      log.fold_count, options.objective);
  measure_ranking(kTieredMethod, choices.lists);
  measure_ranking(kScoreMethod, choices.scores);

  PlanGains gains{{},
                  choices.lists.find_nominal_reach(options.reach, context),
                  choices.scores.find_nominal_reach(options.reach, context)};
  for (int method = 0; method < kMethodCount; ++method) {
    gains.by_method[method] = methods[method].gains;
    if (method >= kFirstBaseline) continue;
    std::vector<MethodGains::Advantage> advantages;
    for (int baseline = kFirstBaseline; baseline < kMethodCount; ++baseline) {
      advantages.push_back({compare_paired(methods[method], methods[baseline], log.fold_count)});
    }
    gains.by_method[method].advantages = std::move(advantages);
  }
  return gains;
}

}  // namespace adsegment::targeting
