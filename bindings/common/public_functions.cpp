#include "adsegment/adsegment.hpp"
#include "api/validation.hpp"
#include "audience/partitioned_audience.hpp"
#include "bindings/common/function.hpp"
#include "capping/policy/policy.hpp"
#include "io/kdd2012.hpp"
#include "io/make_log_file.hpp"
#include "lda/model.hpp"
#include "partition/partitioned_table.hpp"
#include "targeting/plan.hpp"

namespace adsegment::bindings {
namespace {

Table replay_any_cap(const ImpressionLog& log, const CapArgument& cap,
                     const CapReplayOptions& options, const Context& context) {
  return std::visit([&](const auto& value) { return replay_cap(log, value, options, context); },
                    cap);
}

Table compute_any_curve(const LogOrCounts& log, const CapReplayOptions& options,
                        const Context& context) {
  return std::visit([&](const auto& value) { return frequency_curve(value, options, context); },
                    log);
}

UserTable assign_any_segments(const ModelOrPlan& model, Users x, const AssignmentOptions& options,
                              const Context& context) {
  return std::visit(
      [&](const auto& value) { return assign_segments(value, std::move(x), options, context); },
      model);
}

SavedModel rename_any_segments(const ModelOrPlan& model, const Column& names,
                               const RenameOptions& options, const Context& context) {
  return std::visit(
      [&](const auto& value) -> SavedModel {
        return rename_segments(value, names, options, context);
      },
      model);
}

// Takes the state, which unlike LdaModel does not accept a plan.
LdaModel update_standalone_model(lda::LdaModel model, Users x, const LdaUpdateOptions& options,
                                 const Context& context) {
  return update_lda(api::make_handle<LdaModel>(std::move(model)), std::move(x), options, context);
}

io::LogFile make_log_file(Paths paths, const io::LogFileOptions& options, const Context& context) {
  return io::make_log_file(std::move(paths.values), options, context);
}

Audience read_kdd2012_audience(const std::string& directory, const Context& context) {
  api::validate_value("folder", directory, NonEmptyText{});
  return api::make_handle<Audience>(
      audience::make_validated_audience(io::read_kdd2012(directory, context), context));
}

}  // namespace

Functions declare_public_functions() {
  return {
      {"log_file", declare_function(make_log_file, {"path"})},
      {"read_kdd2012", declare_function(read_kdd2012_audience, {"folder"})},
      {"read_partition",
       declare_function(read_partition,
                        {"table", {"partition", {1, Partitioning::kMaxPartitions}}})},
      {"simulate_search_log",
       declare_function(simulate_search_log, {{"users", kSearchLogSizeRange}})},
      {"simulate_display_log", declare_function(simulate_display_log)},

      {"as_audience", declare_function(as_audience, {"events", make_omissible("behaviour")})},
      {"clean_audience", declare_function(clean_audience, {"audience"})},

      {"fit_lda", declare_function(fit_lda, {"x", {"k", kTopicCountRange}})},
      {"update_lda", declare_function(update_standalone_model, {"model", "x"})},
      {"assign_segments", declare_function(assign_any_segments, {"model", make_omissible("x")})},
      {"memberships", declare_function(memberships, {"model", make_omissible("x")})},
      {"segment_tokens", declare_function(segment_tokens, {"model"})},
      {"rename_segments", declare_function(rename_any_segments, {"model", "names"})},
      {"topic_matrix", declare_function(topic_matrix, {"model"})},
      {"perplexity", declare_function(perplexity, {"model", "x"})},

      {"cross_validate", declare_function(cross_validate, {"audience"})},
      {"evaluate_segments", declare_function(evaluate_segments, {"events", "segments"})},
      {"study_ads", declare_function(study_ads, {"study"})},
      {"study_users", declare_function(study_users, {"study"})},

      {"plan_targeting", declare_function(plan_targeting, {"audience", {"k", kTopicCountRange}})},
      {"score_users", declare_function(score_users, {"plan", make_omissible("behaviour")})},

      {"as_impression_log", declare_function(as_impression_log, {"impressions"})},
      {"join_events", declare_function(join_events, {"impressions", "clicks"})},
      {"replay_cap", declare_function(replay_any_cap, {"log", "cap"})},
      {"frequency_curve", declare_function(compute_any_curve, {"log"})},
      {"fit_caps", declare_function(fit_caps, {"log"})},
      {"predict_caps", declare_function(predict_caps, {"policy", "log"})},
      {"compare_caps", declare_function(compare_caps, {"log"})},
      {"cap_examples", declare_function(cap_examples, {"log"})},
      {"rank_features", declare_function(rank_features, {"examples"})},

      {"save_model", declare_function(save_model, {"model", "path"})},
      {"load_model", declare_function(load_model, {"path"})},
      {"as_chart", declare_function(chart::as_chart, {"x"})},
  };
}

}  // namespace adsegment::bindings
