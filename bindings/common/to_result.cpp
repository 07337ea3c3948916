#include "bindings/common/to_result.hpp"

#include "capping/policy/policy.hpp"
#include "evaluation/study.hpp"
#include "partition/partitioned_table.hpp"
#include "targeting/plan.hpp"

namespace adsegment::bindings {
namespace {

using Members = decltype(Object::members);

template <class T>
Scalar make_scalar(T value) {
  return {Column(std::vector<T>{std::move(value)})};
}

// R shows a 32-bit value as an integer, and a 64-bit value as a double.
Scalar make_int32_scalar(Index value) { return make_scalar(static_cast<std::int32_t>(value)); }

template <class Enum>
Scalar make_name_scalar(Enum value, const Strings& names) {
  return make_scalar(names.at(static_cast<int>(value)));
}

template <class ApiObject>
Object make_object(const ApiObject& object, Members members) {
  return {serialization::pack_object(object.get_state()), object.format_summary(),
          std::move(members)};
}

// No function accepts a simulated log as an argument, so its state is only its kind.
struct StatelessObject {
  template <class Self, class Visit>
  static void visit_fields(Self& /*self*/, Visit& /*visit*/) {}
};
struct SearchLogState : StatelessObject {
  static constexpr const char* kKind = "search_log";
};
struct DisplayLogState : StatelessObject {
  static constexpr const char* kKind = "display_log";
};

}  // namespace

Result to_result(double value) { return make_scalar(value); }
Result to_result(const std::string& text) { return make_scalar(text); }
Result to_result(const Table& table) { return table; }
Result to_result(const Matrix& matrix) { return matrix; }

Result to_result(const Statements& statements) {
  const Strings subject_names = get_subject_names();
  const auto get_subject = [&](const Statement& statement) {
    return subject_names[static_cast<int>(statement.subject)];
  };
  return Table()
      .add_column("subject", statements, get_subject)
      .add_column("text", statements, &Statement::text);
}

Result to_result(const PartitionedTable& table) {
  return make_object(table, {{"n_partitions", make_int32_scalar(table.get_partition_count())}});
}

Result to_result(const Audience& audience) {
  return make_object(audience, {{"n_users", make_scalar(audience.get_user_count())},
                                {"n_ads", make_scalar(audience.get_ad_count())},
                                {"n_tokens", make_scalar(audience.get_token_count())},
                                {"removed", audience.get_removed()}});
}

Result to_result(const LdaModel& model) {
  return make_object(model,
                     {{"k", make_int32_scalar(model.get_k())},
                      {"method", make_name_scalar(model.get_method(), get_lda_method_names())},
                      {"weighting", make_name_scalar(model.get_weighting(), get_weighting_names())},
                      {"iterations", make_scalar(model.get_iteration_count())},
                      {"n_users", make_scalar(model.get_user_count())},
                      {"n_tokens", make_scalar(model.get_token_count())},
                      {"totals", Column(model.get_totals())},
                      {"alpha", Column(model.get_alpha())},
                      {"eta", make_scalar(model.get_eta())},
                      {"effective_segments", make_scalar(model.get_effective_segment_count())}});
}

Result to_result(const Study& study) {
  return Object{serialization::pack_object(study.get_state().study),
                study.format_summary(),
                {{"gains", study.get_gains()},
                 {"summary", study.get_summary()},
                 {"fits", study.get_fits()},
                 {"best_k", make_int32_scalar(study.get_best_k())},
                 {"removed", study.get_removed()}}};
}

Result to_result(const TargetingPlan& plan) {
  return make_object(plan,
                     {{"segments", plan.get_segments()},
                      {"tiered_segments", plan.get_tiered_segments()},
                      {"gains", plan.get_gains()},
                      {"ads", plan.get_ads()},
                      {"k", make_int32_scalar(plan.get_k())},
                      {"reach", make_scalar(plan.get_reach())},
                      {"objective", make_name_scalar(plan.get_objective(), get_objective_names())},
                      {"best_method", make_scalar(plan.get_best_method())}});
}

Result to_result(const ImpressionLog& log) {
  return make_object(log, {{"n_impressions", make_scalar(log.get_impression_count())},
                           {"n_clicks", make_scalar(log.get_click_count())},
                           {"n_users", make_scalar(log.get_user_count())},
                           {"n_campaigns", make_scalar(log.get_campaign_count())},
                           {"first_time", Scalar{log.get_first_time().column}},
                           {"last_time", Scalar{log.get_last_time().column}},
                           {"features", Column(log.get_features())},
                           {"removed", log.get_removed()}});
}

Result to_result(const CapPolicy& policy) {
  return make_object(policy,
                     {{"method", make_name_scalar(policy.get_method(), get_cap_method_names())},
                      {"default_cap", make_scalar(policy.get_default_cap())},
                      {"campaigns", policy.get_campaigns()},
                      {"rules", policy.get_rules()},
                      {"validation", policy.get_validation()}});
}

Result to_result(const SearchLog& log) {
  return Object{serialization::pack_object(SearchLogState()),
                {"A simulated search log of " + format_count(log.truth.get_row_count(), "user") +
                 " and " + format_count(log.ads.get_row_count(), "ad") +
                 ", with the tables events, behaviour, truth, ads and tokens."},
                {{"events", log.events},
                 {"behaviour", log.behaviour},
                 {"truth", log.truth},
                 {"ads", log.ads},
                 {"tokens", log.tokens}}};
}

Result to_result(const SimulatedDisplayLog& log) {
  return Object{
      serialization::pack_object(DisplayLogState()),
      {"A simulated display log of " + format_count(log.impressions.get_row_count(), "impression") +
       ", with the tables impressions, history and truth."},
      {{"impressions", log.impressions}, {"history", log.history}, {"truth", log.truth}}};
}

Result to_result(const io::LogFile& file) {
  return Object{serialization::pack_object(file),
                {"The table in " + format_quoted_list(file.paths) + "."},
                {}};
}

Result to_result(const chart::Chart& chart) {
  std::string subtitle;
  for (const std::string& note : chart.notes) subtitle += (subtitle.empty() ? "" : "\n") + note;
  Strings description = {"A chart: " + chart.title + "."};
  description.insert(description.end(), chart.notes.begin(), chart.notes.end());
  return Object{serialization::pack_object(chart),
                description,
                {{"title", make_scalar(chart.title)},
                 {"subtitle", make_scalar(subtitle)},
                 {"marks", chart.build_marks_table()},
                 {"series", chart.build_series_table()},
                 {"panels", chart.build_panels_table()},
                 {"axes", chart.build_axes_table()},
                 {"ticks", chart.build_ticks_table()},
                 {"columns", make_scalar(chart.column_count)},
                 {"width", make_scalar(chart.width)},
                 {"height", make_scalar(chart.height)}}};
}

}  // namespace adsegment::bindings
