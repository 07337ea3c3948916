#include "capping/policy/fit.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "capping/log/split.hpp"
#include "capping/policy/profit_policy.hpp"
#include "capping/policy/relief.hpp"
#include "capping/replay/curve.hpp"
#include "capping/replay/notes.hpp"
#include "common/sequence.hpp"

namespace adsegment::capping {
namespace {

// The maximum number of bins of a numeric feature.
constexpr Index kLearnerBinCount = 32;

double compute_mean_cap(const PartitionedLog& log, const FitSettings& settings,
                        const Context& context) {
  Index total = 0;
  for (const auto& [view_count, click_count] :
       count_clicks_by_views(log, settings.counting, context))
    total += view_count * click_count;
  return round_to_cap(static_cast<double>(total) / static_cast<double>(log.summary.click_count),
                      settings.min_cap);
}

double find_static_cap(const PartitionedLog& log, const TrainingBasis& basis, Index min_cap,
                       const Context& context) {
  const Curves curve =
      finalize_curves(accumulate_curves(log, basis.options, {}, context).sums, basis.options, {});
  const auto max_cap = static_cast<double>(std::max(basis.support.max_cap, min_cap));
  auto best_cap = static_cast<double>(min_cap);
  double max_profit = min_cap == 0 ? 0 : -kNoCap;
  for (Index i = 0; i < std::ssize(curve.caps); ++i) {
    // The last row stands for every cap above the one before it.
    const bool is_allowed =
        curve.caps[i] == kNoCap ? i == 0 || curve.caps[i - 1] < max_cap : curve.caps[i] <= max_cap;
    const double profit = curve.rows[i].totals.get_profit();
    if (!is_allowed || curve.caps[i] < static_cast<double>(min_cap) || profit <= max_profit)
      continue;
    best_cap = std::min(curve.caps[i], max_cap);
    max_profit = profit;
  }
  return best_cap;
}

Strings select_regressor_features(const ExampleSample& sample, const MethodSpec& spec,
                                  const std::vector<Index>& click_rows, std::uint64_t seed,
                                  const Context& context) {
  const Strings& names = spec.regressor_features;
  if (spec.max_regressor_features == 0 || spec.max_regressor_features >= std::ssize(names))
    return names;
  Features features;
  for (const std::string& name : names) {
    features.push_back(sample.get_feature(name).take_rows(click_rows));
  }
  std::vector<double> views;
  views.reserve(click_rows.size());
  for (const Index click : click_rows) views.push_back(sample.rows[click].view_count);
  Strings selected;
  for (const Index i : argsort_descending<Index>(
           compute_relief_weights(features, views, false, {.seed = seed}, context))) {
    if (std::ssize(selected) < spec.max_regressor_features) selected.push_back(names[i]);
  }
  return selected;
}

void fit_learners(Policy& policy, const PartitionedLog& log, const MethodSpec& spec,
                  const LearnerOptions& settings, const Context& context) {
  const bool has_classifier = spec.method == CapMethod::kTwoStage;
  if (spec.regressor_features.empty() || (has_classifier && spec.features.empty())) {
    throw InputError("A learner needs at least one feature. Name one, or use the method \"mean\".");
  }
  const auto add_classifier_features = [&](const Strings& extra_features) {
    Strings names = has_classifier ? spec.features : Strings();
    for (const std::string& name : extra_features) {
      if (!contains(names, name)) names.push_back(name);
    }
    return names;
  };
  const ExampleSample sample =
      sample_examples(log, policy.counting, add_classifier_features(spec.regressor_features),
                      settings.max_examples, settings.seed, context.make_subcontext(0));
  const std::vector<Index> click_rows = sample.select_training_rows(kRegressor);
  const Strings regressor_features = select_regressor_features(
      sample, spec, click_rows, settings.seed, context.make_subcontext(0));
  policy.encodings =
      fit_encodings(log, add_classifier_features(regressor_features), kLearnerBinCount, context);
  Factors factors;
  for (const Encoding& encoding : policy.encodings) {
    factors.push_back(
        {encoding.encode(sample.get_feature(encoding.name), context), encoding.size()});
  }
  const auto add_stage = [&](const char* role, const std::string& learner, const Strings& features,
                             const std::vector<Index>& rows) {
    const Stage& stage = policy.stages.emplace_back(
        make_stage(role, learner, features, policy.encodings, factors, rows));
    const Scores scores = train_stage(stage, sample, rows, policy.encodings, factors, settings,
                                      context.make_subcontext(has_classifier ? 0.5 : 1));
    policy.validation_scores.insert(policy.validation_scores.end(), scores.begin(), scores.end());
  };
  if (has_classifier)
    add_stage(kClassifier, spec.classifier, spec.features,
              sample.select_training_rows(kClassifier));
  add_stage(kRegressor, spec.regressor, regressor_features, click_rows);
}

void fit_learner_rules(Policy& policy, const PartitionedLog& log, const MethodSpec& spec,
                       const LearnerOptions& settings, const Context& context) {
  fit_learners(policy, log, spec, settings, context);
  const KeyedSums<Index> profiles =
      count_pairs_by_profile(log, policy.encodings, context.make_subcontext(0));
  policy.default_cap =
      predict_profile_caps(policy, make_unseen_profile(policy.encodings), 1, context)[0];
  policy.rules = {profiles.keys,
                  predict_profile_caps(policy, make_factors(profiles.keys, policy.encodings),
                                       profiles.size(), context),
                  profiles.sums};
}

}  // namespace

const TrainingBasis& PolicyFitter::get_basis(const Context& context) {
  if (basis_) return *basis_;
  const CampaignPrices prices = read_campaign_prices(log_->summary, settings_->prices, context);
  ReplayOptions options =
      make_replay_options(*log_, settings_->counting, prices, settings_->campaign_starts,
                          ReplayOptions::kNoSplit, context);
  return basis_.emplace(make_training_basis(*log_, std::move(options), context));
}

void PolicyFitter::fit_single_cap(Policy& policy, const Context& context) {
  if (policy.method == CapMethod::kMean) {
    policy.default_cap = compute_mean_cap(*log_, *settings_, context);
  } else if (policy.method == CapMethod::kStatic) {
    policy.max_cap = get_basis(context).support.max_cap;
    policy.default_cap = find_static_cap(*log_, get_basis(context), policy.min_cap, context);
  }
  policy.rules = {{}, std::vector{policy.default_cap}, std::vector{log_->summary.pair_count}};
}

Policy PolicyFitter::fit_policy(const MethodSpec& spec, bool summarizes_campaigns,
                                const Context& context) {
  const LogSummary& summary = log_->summary;
  Policy policy;
  policy.method = spec.method;
  policy.counting = settings_->counting;
  policy.min_cap = settings_->min_cap;
  policy.click_count = summary.click_count;
  policy.are_all_viewed = summary.view_count == summary.impression_count;
  if (policy.click_count == 0 && spec.method != CapMethod::kNone) {
    throw InputError("There are no clicks to learn from in " +
                     format_count(summary.impression_count, "impression") +
                     ". Use a longer log or a later `split`, and check the column \"clicked\".");
  }
  if (has_profit_model(spec.method) || spec.method == CapMethod::kStatic) {
    resolve_campaign_prices(summary, settings_->prices, context);
  }

  const Context fit_step = context.make_subcontext(summarizes_campaigns ? 0.6 : 1);
  const Context summary_step = context.make_subcontext(0.4);
  const std::uint64_t seed = settings_->learners.seed;
  if (has_profit_model(spec.method)) {
    const ProfitTrainer trainer(
        *log_, get_basis(context),
        spec.method == CapMethod::kCampaign ? Strings{"campaign"} : spec.features, seed, fit_step);
    trainer.fit_rules(policy, context);
    if (summarizes_campaigns) policy.campaigns = trainer.summarize_campaigns(policy, summary_step);
  } else if (has_learners(spec.method)) {
    fit_learner_rules(policy, *log_, spec, settings_->learners, fit_step);
    if (summarizes_campaigns && has_all_prices(summary, settings_->prices)) {
      policy.campaigns =
          ProfitTrainer(*log_, get_basis(context), {"campaign"}, seed, context.make_subcontext(0))
              .summarize_campaigns(policy, summary_step);
    }
  } else {
    fit_single_cap(policy, fit_step);
    if (summarizes_campaigns) {
      const TrainingBasis& basis = get_basis(context);
      policy.campaigns = {basis.campaign_encoding.categories,
                          replay_campaign_caps(*log_, basis, policy, summary_step)};
    }
  }
  if (summarizes_campaigns) policy.notes = get_basis(context).options.notes;
  return policy;
}

Policy fit_policy(const PartitionedLog& log, std::optional<double> split, const MethodSpec& spec,
                  const FitSettings& settings, const Context& context) {
  const PartitionedLog training_log = split ? truncate_log(log, *split, context) : log;
  Policy policy = PolicyFitter(training_log, settings).fit_policy(spec, true, context);
  if (split) {
    const Strings unmatched = describe_unmatched_clicks(log.summary);
    policy.notes.insert(policy.notes.begin(), unmatched.begin(), unmatched.end());
  }
  if (policy.click_count < kMinReliableClickCount) policy.notes.emplace_back(kFewClicksNote);
  return policy;
}

}  // namespace adsegment::capping
