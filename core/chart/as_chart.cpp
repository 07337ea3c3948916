#include "chart/as_chart.hpp"

#include "api/validation.hpp"
#include "capping/policy/examples.hpp"
#include "chart/ads_chart.hpp"
#include "chart/cap_charts.hpp"
#include "chart/gains_chart.hpp"
#include "evaluation/study.hpp"

namespace adsegment::chart {
namespace {

constexpr Index kDefaultChartTokens = 8;

// The arguments of one as_chart() call, with a builder for each chart type.
class ChartRequest {
 public:
  ChartRequest(const ChartInput& x, const ChartOptions& options, const Context& context)
      : x_(&x), options_(&options), context_(&context) {}

  Chart build_study_gains() const {
    const std::vector<Index> k_values = options_->k.value_or(std::vector<Index>());
    // Throws for a value that the study lacks.
    for (const Index k : k_values) get_study().get_state().study.get_segmentation(k);
    return make_study_gains_chart(get_member("gains"), get_study().get_best_k(), k_values);
  }
  Chart build_lift() const {
    return make_lift_chart(get_member("gains"), get_study().get_best_k());
  }
  Chart build_metrics() const { return make_metrics_chart(get_member("summary"), get_rule()); }
  Chart build_entropy() const { return make_entropy_chart(get_member("summary")); }

  Chart build_ads() const {
    const std::vector<Index> k_values = options_->k.value_or(std::vector{get_study().get_best_k()});
    if (k_values.size() != 1) {
      api::throw_invalid_argument("k", api::describe_domain(kLabelCountRange),
                                  format_count(std::ssize(k_values), "value"));
    }
    StudyAdOptions ad_options = get_ad_options();
    ad_options.k = k_values.front();
    return make_ads_chart(study_ads(get_study(), ad_options, *context_), k_values.front(),
                          get_rule(), ad_options.estimate == EstimateKind::kInSample);
  }

  Chart build_plan_gains() const { return make_plan_gains_chart(get_member("gains")); }

  Chart build_tokens() const {
    const auto* plan = std::get_if<TargetingPlan>(&x_->result);
    const LdaModel model = plan != nullptr ? plan->get_model() : std::get<LdaModel>(x_->result);
    api::validate_value("segments", options_->segments, IntegerRange{1, model.get_k()});
    return make_tokens_chart(model.get_state(), options_->n.value_or(kDefaultChartTokens),
                             options_->segments.value_or(std::vector<Index>()), *context_);
  }

  Chart build_log_views() const {
    std::vector<std::int32_t> views;
    for (const auto& [view_count, click_count] : capping::count_clicks_by_views(
             std::get<ImpressionLog>(x_->result).get_state(), CountingOptions(), *context_)) {
      views.insert(views.end(), click_count, static_cast<std::int32_t>(view_count));
    }
    return make_views_chart(std::move(views));
  }

  Chart build_example_views() const {
    const SourceTable examples = get_table();
    const Array<std::int32_t> all_views = examples.get_counts("views");
    const Column clicked = examples.get_field("clicked").column;
    std::vector<std::int32_t> views;
    for (Index row = 0; row < all_views.size(); ++row) {
      if (clicked.get_number(row) == 1) views.push_back(all_views[row]);
    }
    return make_views_chart(std::move(views));
  }

  Chart build_profit() const { return make_profit_chart(get_table()); }
  Chart build_comparison() const { return make_comparison_chart(get_table()); }

  SourceTable get_table() const { return {"x", std::get<Frame>(x_->result), *context_}; }

 private:
  const Study& get_study() const { return std::get<Study>(x_->result); }

  SourceTable get_member(const std::string& name) const {
    if (!x_->tables.contains(name))
      throw InputError("`x." + name + "` is missing. Give a data frame.");
    return {"x." + name, x_->tables.at(name), *context_};
  }

  StudyAdOptions get_ad_options() const {
    const StudyAdOptions defaults;
    return {.select_by = options_->select_by.value_or(defaults.select_by),
            .constraint = options_->constraint.value_or(defaults.constraint),
            .estimate = options_->estimate.value_or(defaults.estimate)};
  }

  NamedRule get_rule() const {
    const StudyAdOptions ad_options = get_ad_options();
    return {get_select_by_names()[static_cast<int>(ad_options.select_by)],
            get_constraint_names()[static_cast<int>(ad_options.constraint)]};
  }

  const ChartInput* x_;
  const ChartOptions* options_;
  const Context* context_;
};

struct ChartType {
  std::string name;
  Chart (ChartRequest::*build)() const;
  Strings option_names = {};
};

// Returns the types that apply to `x`, starting with the default.
std::vector<ChartType> list_chart_types(const ChartInput& x, const ChartRequest& request) {
  if (std::holds_alternative<Study>(x.result)) {
    return {{"gains", &ChartRequest::build_study_gains, {"k"}},
            {"lift", &ChartRequest::build_lift},
            {"metrics", &ChartRequest::build_metrics, {"select_by", "constraint"}},
            {"ads", &ChartRequest::build_ads, {"k", "select_by", "constraint", "estimate"}},
            {"entropy", &ChartRequest::build_entropy}};
  }
  const ChartType tokens{"tokens", &ChartRequest::build_tokens, {"n", "segments"}};
  if (std::holds_alternative<TargetingPlan>(x.result))
    return {{"gains", &ChartRequest::build_plan_gains}, tokens};
  if (std::holds_alternative<LdaModel>(x.result)) return {tokens};
  if (std::holds_alternative<ImpressionLog>(x.result))
    return {{"views", &ChartRequest::build_log_views}};

  const SourceTable table = request.get_table();
  if (table.has_column("cap") && table.has_column("profit"))
    return {{"profit", &ChartRequest::build_profit}};
  if (table.has_column("method") && table.has_column("gain"))
    return {{"comparison", &ChartRequest::build_comparison}};
  if (table.has_column("views") && table.has_column("clicked"))
    return {{"views", &ChartRequest::build_example_views}};
  api::throw_invalid_argument("x", ChartInput::kExpected, "a table");
}

ChartType select_chart_type(const std::vector<ChartType>& types,
                            const std::optional<std::string>& name) {
  if (!name) return types.front();
  Strings names;
  for (const ChartType& type : types) {
    if (type.name == *name) return type;
    names.push_back(type.name);
  }
  api::throw_invalid_argument("type", format_quoted_list(names, "or"), quote_text(*name));
}

}  // namespace

Chart as_chart(const ChartInput& x, const ChartOptions& options, const Context& context) {
  api::validate_options(options);
  const ChartRequest request(x, options, context);
  const ChartType type = select_chart_type(list_chart_types(x, request), options.type);
  const auto require_applicable = [&](const std::string& name, const auto& value, const auto&...) {
    if (!value || name == "type" || capping::contains(type.option_names, name)) return;
    throw InputError("`" + name + "` does not apply to the " + quote_text(type.name) +
                     " chart. Omit `" + name + "`.");
  };
  ChartOptions::visit_options(options, require_applicable);
  return (request.*type.build)();
}

}  // namespace adsegment::chart
