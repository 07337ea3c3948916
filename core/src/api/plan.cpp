#include "adsegment/plan.hpp"

#include "api/call.hpp"
#include "api/inputs.hpp"
#include "api/validation.hpp"
#include "common/sequence.hpp"
#include "lda/device.hpp"
#include "targeting/plan_tables.hpp"
#include "targeting/recommendation.hpp"
#include "targeting/scores.hpp"

namespace adsegment {

Table TargetingPlan::get_segments() const { return targeting::build_segments_table(get_state()); }
Table TargetingPlan::get_tiered_segments() const {
  return targeting::build_tiered_segments_table(get_state());
}
Table TargetingPlan::get_gains() const { return targeting::build_gains_table(get_state()); }
Table TargetingPlan::get_ads() const { return targeting::build_ads_table(get_state()); }
Index TargetingPlan::get_k() const { return get_state().feature_layout.k; }
double TargetingPlan::get_reach() const { return get_state().reach; }
Objective TargetingPlan::get_objective() const { return get_state().objective; }
std::string TargetingPlan::get_best_method() const {
  return targeting::get_method_names()[targeting::rank_methods(get_state()).front()];
}
LdaModel TargetingPlan::get_model() const { return api::make_handle<LdaModel>(get_state().model); }
Strings TargetingPlan::format_summary() const { return targeting::format_summary(get_state()); }

TargetingPlan plan_targeting(const Audience& audience, Index k, const PlanOptions& options,
                             const Context& caller_context) {
  api::validate_value("k", k, kTopicCountRange);
  api::validate_options(options);
  return api::run_call(
      lda::select_device(caller_context, options.lda.device), [&](const Context& context) {
        return api::make_handle<TargetingPlan>(
            targeting::plan_targeting(audience.get_state(), {options.lda, k}, options.reach,
                                      options.folds, options.objective, context));
      });
}

UserTable assign_segments(const TargetingPlan& plan, Users x, const AssignmentOptions& options,
                          const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(lda::select_device(caller_context, options.device), [&](const Context&
                                                                                   context) {
    const targeting::Plan& state = plan.get_state();
    const auto users =
        api::read_users("x", std::move(x), targeting::get_model_inputs(state), context);
    return api::to_user_table(
        partition::make_user_table<"api.assign_tiered_segments", targeting::assign_tiered_segments>(
            context, users, state));
  });
}

TargetingPlan rename_segments(const TargetingPlan& plan, const Column& names,
                              const RenameOptions& options, const Context& context) {
  targeting::Plan state = plan.get_state();
  state.model = rename_segments(plan.get_model(), names, options, context).get_state();
  return api::make_handle<TargetingPlan>(std::move(state));
}

UserTable score_users(const TargetingPlan& plan, Users behaviour, const ScoringOptions& options,
                      const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(caller_context, [&](const Context& context) {
    const targeting::Plan& state = plan.get_state();
    const std::vector<Code> ads =
        options.ads
            ? targeting::find_ads(state, api::make_argument_field("ads", *options.ads), context)
            : make_sequence<Code>(state.ads.size());
    const auto users = api::read_users("behaviour", std::move(behaviour),
                                       targeting::get_model_inputs(state), context);
    return api::to_user_table(targeting::score_users(state, users, ads, context));
  });
}

}  // namespace adsegment
