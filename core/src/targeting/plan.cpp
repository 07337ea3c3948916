#include "targeting/plan.hpp"

#include <algorithm>
#include <cmath>

#include "adsegment/common/error.hpp"
#include "common/ragged_builders.hpp"
#include "evaluation/detail_baselines.hpp"
#include "lda/partitioned_fit.hpp"
#include "lda/token_filter.hpp"
#include "targeting/distinctive_tokens.hpp"
#include "targeting/score_distribution.hpp"
#include "targeting/trainer.hpp"

namespace adsegment::targeting {
namespace {

std::vector<double> sum_costs_by_ad(const audience::Events& events) {
  std::vector<double> costs(events.ads.size());
  for (const Index user : make_interruptible_range(events.users.size())) {
    for (const audience::ExposureDetail& detail : events.details[user]) {
      costs[events.by_user[user][detail.exposure_index].ad] += detail.cost;
    }
  }
  return costs;
}

// Sets the coefficients of `plan`, and the thresholds that select `nominal_reach`.
void fit_scores(Plan& plan, const evaluation::FoldedEvents& log, const ScoreTrainer& trainer,
                double nominal_reach, const Context& context) {
  Buffer<float> scores(log.viewers.items.size());
  std::vector<double> intercepts(log.get_ad_count());
  const auto fit_ad = [&](Index ad, std::vector<Term>& out, int /*worker*/) {
    const AdFit fit = trainer.fit(ad, scores, context);
    intercepts[ad] = fit.intercept;
    if (plan.objective == Objective::kCpc) {
      // Converts clicks per unit of offset to clicks per unit of cost.
      const auto shift = static_cast<float>(-std::log(log.baselines->offsets.unit_costs[ad]));
      out.push_back({FeatureLayout::kIntercept, shift});
      intercepts[ad] += shift;
    }
    out.insert(out.end(), fit.coefficients.begin(), fit.coefficients.end());
    context.advance_progress(1 / static_cast<double>(log.get_ad_count()));
  };
  plan.ad_coefficients = build_ragged_array<Term>(context, log.blocks, fit_ad);
  plan.shared_weights = trainer.get_shared_weights();

  const ViewerScores viewer_scores(log, evaluation::kNoFold, scores, kScoreTieTolerance);
  const std::vector<double> costs = sum_costs_by_ad(log.events);
  std::vector<Plan::Ad> ads(log.get_ad_count());
  std::vector<Plan::AdDetails> details(log.get_ad_count());
  for_each_index(context, log.blocks, [&](Index ad) {
    ads[ad] = {evaluation::get_ad_counts(log, ad), 0};
    details[ad] = {costs[ad], 1};
    if (plan.reach >= 1) return;
    const AdScoreDistribution distribution(viewer_scores, ad);
    const double threshold = distribution.find_threshold(nominal_reach);
    const auto [start, share] = distribution.compute_reach_interval(threshold);
    ads[ad].min_score = apply_inverse_link(plan.objective, intercepts[ad] + threshold);
    if (share > 0) details[ad].tie_fraction = std::clamp((nominal_reach - start) / share, 0.0, 1.0);
  });
  plan.ads = std::move(ads);
  plan.ad_details = std::move(details);
}

void select_plan_segments(Plan& plan, const evaluation::FoldedEvents& log,
                          const Array<lda::Label>& labels, const Context& context) {
  std::optional<evaluation::FoldedEvents> click_log;
  if (plan.objective == Objective::kCpc) {
    evaluation::set_offsets(
        click_log.emplace(log),
        audience::fit_offset_model(log.events, log.baselines->offsets.index, false, context),
        context);
  }
  plan.selection = select_segments(log, click_log ? &*click_log : nullptr, labels,
                                   plan.feature_layout.k, plan.reach, context);
}

// Fits the model, scores and selections of `plan` to all users.
void fit_to_all_users(Plan& plan, const audience::Audience& audience,
                      const evaluation::FoldedEvents& log, const lda::LdaSettings& settings,
                      const PlanGains& gains, const Context& context) {
  const audience::Corpus& corpus = audience.corpus;
  plan.model = lda::fit_model(corpus, settings, context.make_subcontext(0.6));
  plan.distinctive_tokens = find_distinctive_tokens(plan.model, context);
  const std::vector<Code> codes = lda::match_tokens(plan.model, corpus);
  plan.feature_layout = add_token_features(
      plan.feature_layout, corpus,
      evaluation::select_training_users(corpus, log.user_folds, evaluation::kNoFold),
      plan.model.topics, codes);
  const UserFeatures users =
      compute_user_features(plan.feature_layout, plan.model.topics, audience, codes, plan.ad_ids,
                            context.make_subcontext(0.1));
  select_plan_segments(plan, log, users.labels, context);
  const ScoreTrainer trainer(log, evaluation::kNoFold, plan.feature_layout, users, plan.objective,
                             settings.seed, context.make_subcontext(0.1));
  fit_scores(plan, log, trainer, gains.nominal_score_reach, context.make_subcontext(0.2));
  const TierFit tiers = fit_tiers(log, evaluation::kNoFold, settings.k, users,
                                  trainer.fit_user_weights(context), context);
  plan.tiers = tiers.model;
  plan.selected_lists =
      select_lists({log, evaluation::kNoFold, settings.k, users.labels, tiers, context},
                   log.get_ad_count(), plan.reach, gains.nominal_list_reach, context);
}

Objective resolve_objective(std::optional<Objective> objective,
                            const audience::EventSummary& events) {
  if (objective == Objective::kCpc && !events.has_spend) {
    throw InputError(std::string(R"(`objective` is "cpc", but )") +
                     (events.schema.has_cost
                          ? R"(every value of the column "cost" is 0. Fill it in)"
                          : R"(events has no column "cost". Add it or name it in `columns`)") +
                     R"(, or use `objective` = "ctr".)");
  }
  return objective.value_or(events.has_spend ? Objective::kCpc : Objective::kCtr);
}

// Returns whether `events` has exposures without a click, and all of them have a cost of 0.
bool is_billed_per_click(const audience::Events& events) {
  bool has_unclicked_exposure = false;
  for (const audience::ExposureDetail& detail :
       make_interruptible_range(events.details.by_user.items)) {
    if (detail.clicks > 0) continue;
    if (detail.cost > 0) return false;
    has_unclicked_exposure = true;
  }
  return has_unclicked_exposure;
}

Plan fit_plan(const audience::Audience& audience, lda::LdaSettings settings, double reach,
              Index fold_count, std::optional<Objective> objective, const Context& context) {
  const audience::EventSummary summary = audience::summarize_events(audience.events, context);
  evaluation::validate_fold_inputs(summary, fold_count);
  lda::resolve_stop_words(settings.token_filter, audience.corpus.vocabulary, context);
  Plan plan;
  plan.reach = reach;
  plan.fold_count = fold_count;
  plan.objective = resolve_objective(objective, summary);
  plan.schema = summary.schema;
  plan.ad_ids = audience.events.ads;
  plan.feature_layout =
      build_base_layout(audience, settings.k, settings.token_filter.min_users.value_or(1), context);
  const evaluation::FoldOptions fold_options{fold_count, settings.seed};
  const evaluation::FoldedEvents log = evaluation::index_events_by_fold(
      audience.events, fold_options,
      evaluation::compute_detail_baselines(audience.events, summary, fold_options,
                                           plan.objective == Objective::kCpc, context),
      context);
  const double final_fit_fraction = 1 / static_cast<double>(fold_count + 1);
  const PlanGains gains =
      measure_gains(audience, log, plan.feature_layout, {settings, plan.objective, reach},
                    context.make_subcontext(1 - final_fit_fraction));
  plan.gains = gains.by_method;
  fit_to_all_users(plan, audience, log, settings, gains,
                   context.make_subcontext(final_fit_fraction));
  return plan;
}

}  // namespace

Plan plan_targeting(const audience::PartitionedAudience& audience, const lda::LdaSettings& settings,
                    double reach, Index fold_count, std::optional<Objective> objective,
                    const Context& context) {
  const partition::Partitioned<audience::Audience>& partitions = audience.partitions;
  evaluation::validate_fold_inputs(audience.summary.events, fold_count);
  const bool is_default_objective = !objective;
  objective = resolve_objective(objective, audience.summary.events);
  // The score model trains on the whole sample, so `max_users` must not limit the sample size.
  lda::LdaSettings sample_settings = settings;
  sample_settings.max_users.reset();
  lda::AudienceSample sample{partitions.local_value, true};
  if (!partitions.partitioning.is_in_memory())
    sample = lda::gather_sample(partitions, sample_settings, {fold_count, 0, true},
                                context.make_subcontext(0));
  const bool defaults_to_ctr = is_default_objective && objective == Objective::kCpc &&
                               is_billed_per_click(sample.audience.events);
  if (defaults_to_ctr) objective = Objective::kCtr;
  Plan plan = fit_plan(sample.audience, settings, reach, fold_count, objective, context);
  plan.caveats = to_lines(audience::make_warning_statements(audience.summary));
  if (defaults_to_ctr) {
    plan.caveats.emplace_back(
        "Only clicked rows have a cost, so the log is billed per click and the objective is "
        "\"ctr\": a higher click rate does not lower the price of a click.");
  }
  if (sample.has_all_users) return plan;
  plan.caveats.push_back(
      "The plan is learned from a sample: " + format_integer(sample.audience.get_users().size()) +
      " of " + format_count(audience.summary.events.user_count, "user") + ", who saw " +
      format_integer(plan.ads.size()) + " of " +
      format_count(audience.summary.events.ads.size(), "ad") +
      ". Its impressions and clicks are theirs.");
  sample = {};
  plan.model.segment_sizes =
      lda::count_segment_sizes(partitions, plan.model, context.make_subcontext(0));
  return plan;
}

}  // namespace adsegment::targeting
