#include "adsegment/study.hpp"

#include <cmath>

#include "api/call.hpp"
#include "api/inputs.hpp"
#include "api/validation.hpp"
#include "evaluation/detail_tables.hpp"
#include "evaluation/study_tables.hpp"
#include "lda/device.hpp"

namespace adsegment {
namespace {

int find_reach_index(double reach) {
  for (int index = 0; index < evaluation::kReachCount; ++index) {
    if (std::abs(evaluation::kReachLevels[index] - reach) < 1e-9) return index;
  }
  api::throw_invalid_argument("reach", "one of 0.05, 0.1, 0.2, 0.3 and so on to 1",
                              format_number(reach));
}

}  // namespace

Table Study::get_gains() const { return evaluation::build_gains_table(get_state()); }
Table Study::get_summary() const { return evaluation::build_summary_table(get_state()); }
Table Study::get_fits() const { return evaluation::build_fits_table(get_state()); }
Index Study::get_best_k() const { return get_state().study.best_k; }
Table Study::get_removed() const { return audience::to_table(get_state().removed); }
Strings Study::format_summary() const { return evaluation::format_summary(get_state()); }

Study cross_validate(const Audience& audience, const CrossValidationOptions& options,
                     const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(lda::select_device(caller_context, options.lda.device),
                       [&](const Context& context) {
                         return api::make_handle<Study>(
                             evaluation::cross_validate(audience.get_state(), options, context));
                       });
}

Study evaluate_segments(const Frame& events, const Frame& segments,
                        const SegmentEvaluationOptions& options, const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(caller_context, [&](const Context& context) {
    const evaluation::LabelledEvents input{events, segments, options.input.columns,
                                           api::read_unknown_users(options.input, context)};
    return api::make_handle<Study>(
        evaluation::evaluate_segments(input, options.folds, options.seed, context));
  });
}

Table study_ads(const Study& study, const StudyAdOptions& options, const Context& caller_context) {
  const evaluation::Study& state = study.get_state().study;
  api::validate_value("fold", options.fold, IntegerRange{1, state.fold_options.fold_count});
  api::validate_options(options);
  const evaluation::AdQuery query{options.k.value_or(state.best_k),
                                  evaluation::get_rule_index(options.select_by, options.constraint),
                                  options.estimate == EstimateKind::kInSample,
                                  find_reach_index(options.reach),
                                  options.fold ? *options.fold - 1 : evaluation::kNoFold};
  if (query.in_sample && options.fold) {
    throw InputError(
        R"(`fold` applies to held-out estimates only. Omit `fold`, or use "held_out".)");
  }
  return api::run_call(caller_context, [&](const Context& context) {
    return evaluation::build_ad_table(state, query, context);
  });
}

UserTable study_users(const Study& study, const StudyUserOptions& options,
                      const Context& caller_context) {
  api::validate_options(options);
  return api::run_call(caller_context, [&](const Context& context) {
    return api::to_user_table(evaluation::build_user_table(
        study.get_state().study, options.k.value_or(study.get_best_k()), context));
  });
}

}  // namespace adsegment
