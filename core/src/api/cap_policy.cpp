#include "adsegment/caps.hpp"
#include "api/call.hpp"
#include "api/cap_inputs.hpp"
#include "api/inputs.hpp"
#include "api/validation.hpp"
#include "capping/log/split.hpp"
#include "capping/policy/campaign_table.hpp"
#include "capping/policy/compare.hpp"
#include "capping/policy/examples.hpp"
#include "capping/policy/rank_features.hpp"
#include "capping/policy/rules.hpp"

namespace adsegment {
namespace {

// `prefix` precedes each option's name in error messages.
void validate_method(const CapMethodOptions& options, const std::string& prefix) {
  api::validate_options(options, prefix);
  const auto throw_not_applicable = [&](const std::string& name, const std::string& methods) {
    throw InputError("`" + prefix + name + "` is for " + methods + ". Omit `" + prefix + name +
                     "`, or change the method.");
  };
  if (options.classifier && options.method != CapMethod::kTwoStage)
    throw_not_applicable("classifier", R"(the method "two_stage")");
  if (capping::has_learners(options.method)) return;
  const std::string learner_methods = R"(the methods "regression" and "two_stage")";
  if (options.regressor) throw_not_applicable("regressor", learner_methods);
  if (!std::holds_alternative<std::monostate>(options.regressor_features))
    throw_not_applicable("regressor_features", learner_methods);
}

void validate_comparison(const CapComparisonOptions& comparison) {
  if (comparison.methods.empty())
    api::throw_invalid_argument("methods", "at least one method", "0 values");
  Strings labels;
  for (const LabelledCapMethod& method : comparison.methods) {
    const std::string prefix = "methods." + method.label + ".";
    validate_method(method.options, prefix);
    api::validate_options(method, prefix);
    labels.push_back(method.label);
  }
  api::validate_value("methods", labels, NameList{});
}

// A segment's effect differs by campaign, so `input.segments` adds both features.
Strings resolve_features(const CapFitOptions& options, const capping::LogSummary& summary) {
  Strings features = options.features;
  for (const std::string& feature : features) summary.validate_feature(feature);
  if (!options.input.segments || capping::contains(features, capping::kSegmentFeature))
    return features;
  if (!capping::contains(features, "campaign")) features.emplace_back("campaign");
  features.emplace_back(capping::kSegmentFeature);
  return features;
}

capping::MethodSpec make_method_spec(const CapMethodOptions& options, const Strings& features,
                                     const capping::LogSummary& summary) {
  const CapMethodOptions fallbacks = CapMethodOptions::get_fallbacks();
  capping::MethodSpec spec{options.method, features,
                           options.classifier.value_or(fallbacks.classifier.value_or("")),
                           options.regressor.value_or(fallbacks.regressor.value_or("")), features};
  if (const auto* names = std::get_if<Strings>(&options.regressor_features))
    spec.regressor_features = *names;
  if (const auto* count = std::get_if<Index>(&options.regressor_features))
    spec.max_regressor_features = *count;
  for (const std::string& feature : spec.features) summary.validate_feature(feature);
  for (const std::string& feature : spec.regressor_features) summary.validate_feature(feature);
  return spec;
}

capping::FitSettings make_fit_settings(const CapFitOptions& options,
                                       const capping::LogSummary& summary, const Context& context) {
  return {options.counting, api::make_log_price_lists(options.prices, summary, context),
          options.min_cap, options.learners, api::make_campaign_starts(options.campaign_start)};
}

// Returns the state of `log` just before `split`, or all of `log` if `split` is unset.
capping::PartitionedLog prepare_training_log(const ImpressionLog& log, const CapInputOptions& input,
                                             const std::optional<TimePoint>& split,
                                             const Context& context) {
  capping::PartitionedLog prepared = api::prepare_log(log, input, context);
  if (!split) return prepared;
  return capping::truncate_log(prepared, api::read_split(*split, prepared.summary, context),
                               context);
}

}  // namespace

CapMethod CapPolicy::get_method() const { return get_state().method; }
double CapPolicy::get_default_cap() const { return get_state().default_cap; }
Table CapPolicy::get_campaigns() const { return capping::make_campaign_table(get_state()); }
Table CapPolicy::get_rules() const { return capping::make_rules_table(get_state()); }
Table CapPolicy::get_validation() const { return capping::make_validation_table(get_state()); }
Strings CapPolicy::format_summary() const {
  return to_lines(capping::make_statements(get_state()));
}

CapPolicy fit_caps(const ImpressionLog& log, const CapFitOptions& options,
                   const CapMethodOptions& method, const Context& caller_context) {
  api::validate_options(options);
  validate_method(method, "");
  return api::run_call(caller_context, [&](const Context& context) {
    const capping::PartitionedLog prepared = api::prepare_log(log, options.input, context);
    const capping::LogSummary& summary = prepared.summary;
    std::optional<double> split;
    if (options.split) split = api::read_split(*options.split, summary, context);
    const auto spec = make_method_spec(method, resolve_features(options, summary), summary);
    return api::make_handle<CapPolicy>(capping::fit_policy(
        prepared, split, spec, make_fit_settings(options, summary, context), context));
  });
}

UserTable predict_caps(const CapPolicy& policy, const ImpressionLog& log,
                       const CapInputOptions& options, const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(caller_context, [&](const Context& context) {
    return api::to_user_table(capping::make_cap_table(
        policy.get_state(), api::prepare_log(log, options, context), context));
  });
}

Table compare_caps(const ImpressionLog& log, const CapFitOptions& options,
                   const CapComparisonOptions& comparison, const Context& caller_context) {
  api::validate_options(options);
  validate_comparison(comparison);
  return api::run_call(caller_context, [&](const Context& context) {
    const capping::PartitionedLog prepared = api::prepare_log(log, options.input, context);
    const capping::LogSummary& summary = prepared.summary;
    const double split = api::read_comparison_split(options.split, summary, context);
    if (!options.split) {
      context.show_message("Caps are replayed on the last third of the log's time, from " +
                           Times{{}, summary.times_are_instants}.format_time(split) +
                           ". Give `split` to change that.");
    }
    const Strings features = resolve_features(options, summary);
    capping::MethodSpecs specs;
    for (const LabelledCapMethod& method : comparison.methods) {
      specs.emplace_back(
          method.label,
          make_method_spec(method.options, method.features.value_or(features), summary));
    }
    return capping::compare_caps(prepared, split, specs,
                                 make_fit_settings(options, summary, context), context);
  });
}

UserTable cap_examples(const ImpressionLog& log, const CapExampleOptions& options,
                       const Context& caller_context) {
  api::validate_options(options);
  api::validate_combination(options.counting);
  return api::run_call(caller_context, [&](const Context& context) {
    const auto training_log = prepare_training_log(log, options.input, options.split, context);
    return api::to_user_table(capping::make_example_table(training_log, options.counting, context));
  });
}

Table rank_features(const Frame& examples, const FeatureRankingOptions& options,
                    const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(caller_context, [&](const Context& context) {
    return capping::rank_features(examples, options, context);
  });
}

}  // namespace adsegment
