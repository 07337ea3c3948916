#include "adsegment/common/version.hpp"
#include "api/adapters.hpp"
#include "api/cap_inputs.hpp"
#include "api/inputs.hpp"
#include "bindings/common/function.hpp"
#include "bindings/common/worker.hpp"
#include "capping/policy/recommendation.hpp"
#include "capping/policy/rules.hpp"
#include "chart/source_table.hpp"
#include "targeting/recommendation.hpp"

namespace adsegment::bindings {
namespace {

// Returns the parameters of every public function. Columns: function, parameter, required, default.
Result list_parameters(const Parser& /*parser*/) {
  Strings function_names;
  Parameters rows;
  for (const auto& [name, function] : declare_public_functions()) {
    function_names.insert(function_names.end(), function.parameters.size(), name);
    rows.insert(rows.end(), function.parameters.begin(), function.parameters.end());
  }
  return Table()
      .add_column("function", function_names)
      .add_column("parameter", rows, &Parameter::name)
      .add_column("required", rows, [](const Parameter& row) { return row.is_required ? 1 : 0; })
      .add_column("default", rows, &Parameter::default_value);
}

Result get_version(const Parser& /*parser*/) { return to_result(std::string(kVersion)); }

// `x` is an audience, an impression log or a policy.
Result get_statements(const Parser& parser) {
  if (parser.get_arguments().holds_object<capping::Policy>("x"))
    return to_result(capping::make_statements(parser.parse("x", As<capping::Policy>())));
  if (parser.get_arguments().holds_object<capping::PartitionedLog>("x")) {
    return to_result(
        capping::make_statements(parser.parse("x", As<capping::PartitionedLog>()).summary));
  }
  return to_result(
      audience::make_statements(parser.parse("x", As<audience::PartitionedAudience>()).summary));
}

// The argument `comparison`, which is the result of compare_caps() for `log` and `split`.
struct CapComparison {
  explicit CapComparison(const Parser& parser) {
    const Context& context = parser.get_context();
    const chart::SourceTable table("comparison", parser.parse("comparison", As<Frame>()), context);
    const Column method_column = table.get_field("method").column;
    for (const auto& [profit, gain] : table.get_points("profit", "gain")) {
      labels.names.emplace_back(method_column.get_text(std::ssize(methods)));
      methods.push_back({labels.names.back(), profit, gain});
    }
    const auto log = parser.parse("log", As<capping::PartitionedLog>());
    std::optional<TimePoint> split;
    if (parser.get_arguments().contains("split")) split = parser.parse("split", As<TimePoint>());
    // A column of missing values may arrive with any type.
    const Column notes = table.get_field("note").column;
    evidence =
        capping::collect_evidence(log, api::read_comparison_split(split, log.summary, context),
                                  std::string(notes.is_text() ? notes.get_text(0) : ""), context);
  }

  Choices labels;
  std::vector<capping::ComparedMethod> methods;
  capping::HeldOutEvidence evidence;
};

// Returns the label of the recommended row of `comparison`, or else the argument `method`.
Result select_cap_method(const Parser& parser) {
  const CapComparison comparison(parser);
  const auto index = capping::find_recommended_method(comparison.methods, comparison.evidence);
  return to_result(index ? comparison.labels.names[*index]
                         : parser.parse("method", As<std::string>()));
}

// `method` labels the row of `comparison` whose caps are shown.
Result recommend_caps(const Parser& parser) {
  const CapComparison comparison(parser);
  return to_result(capping::make_recommendation(
      comparison.methods, parser.parse("method", As<Index>(), comparison.labels),
      comparison.evidence));
}

template <std::string (*kFormat)(double)>
std::string format_value(const Column& value, const Context& context) {
  return kFormat(read_numbers(api::make_scalar_field("value", value), context)[0]);
}

}  // namespace

Functions declare_internal_functions() {
  return {
      {"list_parameters", {{}, list_parameters}},
      {"get_version", {{}, get_version}},

      // For scikit-learn and tidytext.
      {"fit_estimator",
       declare_function(api::fit_estimator, {"x", {"n_components", api::kComponentCountRange}})},
      {"membership_matrix", declare_function(api::compute_membership_matrix, {"model", "x"})},
      {"assign_tokens", declare_function(api::assign_tokens, {"model", "x"})},

      // For a cluster's workers.
      {"run_task", {Parameters::from_names({"task", "partition", "input", "rows"}), run_task}},
      {"compute_partition",
       {Parameters::from_names({"table", "partition", "input"}), compute_partition}},

      // For the command's report.
      {"get_statements", {Parameters::from_names({"x"}), get_statements}},
      {"recommend_plan", declare_function(targeting::make_recommendation, {"plan"})},
      {"select_cap_method",
       {Parameters::from_names({"comparison", "method", "log", "split"}), select_cap_method}},
      {"recommend_caps",
       {Parameters::from_names({"comparison", "method", "log", "split"}), recommend_caps}},
      {"percent", declare_function(format_value<format_percent>, {"value"})},
      {"money", declare_function(format_value<format_money>, {"value"})},
      {"signed_money", declare_function(format_value<format_signed_money>, {"value"})},
  };
}

}  // namespace adsegment::bindings
