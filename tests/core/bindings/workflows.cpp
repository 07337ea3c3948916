#include "bindings/workflows.hpp"

#include "temporary_directory.hpp"

namespace adsegment::bindings {
namespace {

Table select_columns(const Table& table, const Strings& names) {
  Table selected;
  for (const std::string& name : names) selected.add_column(name, table[name]);
  return selected;
}

template <class Transform>
Column map_column(const Column& column, const Transform& transform) {
  std::vector<decltype(transform(0.0, Index{0}))> values(column.size());
  for (Index row = 0; row < column.size(); ++row)
    values[row] = transform(column.get_number(row), row);
  return values;
}

Column make_row_indices(const Column& column) {
  return map_column(column, [](double /*value*/, Index row) { return row; });
}

// Text ids and sparse integer ids are each handled by a separate code path.
Column make_text_ids(const Column& ids) {
  return map_column(
      ids, [](double id, Index /*row*/) { return "id " + std::to_string(static_cast<Index>(id)); });
}
Column make_sparse_ids(const Column& ids) {
  return map_column(ids,
                    [](double id, Index /*row*/) { return static_cast<Index>(id) * 1'000'003; });
}

void build_charts(ApiCaller& caller, const Object& x, const Strings& types, const Strings& tables) {
  Values values{{"x", x}};
  for (const std::string& name : tables) values.emplace("x." + name, get_member_table(x, name));
  for (const std::string& type : types) {
    values.insert_or_assign("type", type);
    caller.call_function("as_chart", values);
  }
}

Object save_and_reload(ApiCaller& caller, const Object& model) {
  const TemporaryDirectory directory;
  caller.call_function("save_model", {{"model", model}, {"path", directory.get_path("model")}});
  return caller.call_for_object("load_model", {{"path", directory.get_path("model")}});
}

struct SearchFixture {
  SearchFixture(ApiCaller& caller, int user_count)
      : log(caller.call_for_object("simulate_search_log",
                                   {{"users", user_count}, {"interests", 30}, {"ads", 300}})),
        events(get_member_table(log, "events")),
        behaviour(get_member_table(log, "behaviour")),
        audience(caller.call_for_object("as_audience",
                                        {{"events", events}, {"behaviour", behaviour}})) {}

  Object log;
  Table events;
  Table behaviour;
  Object audience;
};

void make_audiences(ApiCaller& caller, int user_count) {
  const SearchFixture search(caller, user_count);
  const auto add_time_column = [](Table table) {
    return table.add_column("time",
                            map_column(table["user"], [](double, Index row) { return row % 10; }));
  };
  const Table events = select_columns(search.events, {"impressions", "clicks"})
                           .add_column("user", make_sparse_ids(search.events["user"]))
                           .add_column("ad", make_text_ids(search.events["ad"]));
  const Table texts = Table()
                          .add_column("user", make_sparse_ids(search.behaviour["user"]))
                          .add_column("text", make_text_ids(search.behaviour["token"]));
  const Object audience = caller.call_for_object(
      "as_audience", {{"events", add_time_column(events)}, {"behaviour", add_time_column(texts)}});
  for (const char* rules : {"safe", "kdd2012", "kdd2012_code"})
    caller.call_function("clean_audience", {{"audience", audience}, {"rules", rules}});
  caller.call_function("log_file", {{"path", "events.csv"}});
}

void fit_models(ApiCaller& caller, int user_count) {
  const SearchFixture search(caller, user_count);
  for (const char* method : {"gibbs", "online", "variational"}) {
    for (const char* weighting : {"binary", "count"}) {
      const Values settings{{"x", search.audience},
                            {"k", 40},
                            {"method", method},
                            {"weighting", weighting},
                            {"iterations", 2}};
      const Object model = save_and_reload(caller, caller.call_for_object("fit_lda", settings));
      caller.call_function("update_lda",
                           {{"model", model}, {"x", search.audience}, {"iterations", 1}});
    }
  }
}

void query_models(ApiCaller& caller, int user_count) {
  const SearchFixture search(caller, user_count);
  const Values settings{{"x", search.audience}, {"k", 40}, {"method", "gibbs"}, {"iterations", 8}};
  const Object model = caller.call_for_object("fit_lda", settings);
  for (const char* function : {"assign_segments", "perplexity", "assign_tokens"})
    caller.call_function(function, {{"model", model}, {"x", search.behaviour}});
  caller.call_function("memberships", {{"model", model}, {"x", search.behaviour}, {"n", 20}});
  for (const char* function : {"segment_tokens", "topic_matrix"})
    caller.call_function(function, {{"model", model}});
  caller.call_function("rename_segments", {{"model", model}, {"names", "Tents"}, {"segments", 1}});
  build_charts(caller, model, {"tokens"}, {});

  const SparseMatrix matrix{3,  4, true, Numbers{0, 2, 2, 3}, Numbers{0, 3, 1}, Numbers{1, 2, 5},
                            {}, {}};
  const Object estimator = caller.call_for_object(
      "fit_estimator", {{"x", matrix}, {"n_components", 2}, {"method", "gibbs"}});
  caller.call_function("membership_matrix", {{"model", estimator}, {"x", matrix}});
}

void run_studies(ApiCaller& caller, int user_count) {
  const SearchFixture search(caller, user_count);
  const TemporaryDirectory checkpoint;
  const Values options{{"audience", search.audience},
                       {"k", Numbers{3, 40}},
                       {"method", "gibbs"},
                       {"iterations", 2},
                       {"folds", 3},
                       {"checkpoint", checkpoint.get_path()}};
  caller.call_function("cross_validate", options);
  const Object study = caller.call_for_object("cross_validate", options);
  build_charts(caller, study, {"gains", "lift", "metrics", "ads", "entropy"}, {"gains", "summary"});

  const Table segments = caller.call_for_table("study_users", {{"study", study}, {"k", 40}});
  const Object evaluation = caller.call_for_object(
      "evaluate_segments", {{"events", search.events}, {"segments", segments}, {"folds", 2}});
  for (const char* estimate : {"held_out", "in_sample"}) {
    caller.call_function("study_ads", {{"study", evaluation},
                                       {"select_by", "f"},
                                       {"constraint", "users"},
                                       {"estimate", estimate},
                                       {"reach", 0.2}});
  }
}

void make_plans(ApiCaller& caller, int user_count) {
  const SearchFixture search(caller, user_count);
  const Values settings{{"audience", search.audience}, {"k", 20}, {"folds", 2}, {"iterations", 2}};
  const Object plan = save_and_reload(caller, caller.call_for_object("plan_targeting", settings));
  caller.call_function("score_users",
                       {{"plan", plan}, {"behaviour", search.audience}, {"ads", Numbers{1, 7}}});
  caller.call_function("recommend_plan", {{"plan", plan}});
  caller.call_function("get_statements", {{"x", search.audience}});
  build_charts(caller, plan, {"gains", "tokens"}, {"gains"});
}

struct DisplayFixture {
  DisplayFixture(ApiCaller& caller, int user_count)
      : simulation(caller.call_for_object("simulate_display_log", {{"users", 2 * user_count}})),
        impressions(get_member_table(simulation, "impressions")),
        log(caller.call_for_object(
            "as_impression_log",
            {{"impressions", impressions}, {"history", get_member_table(simulation, "history")}})) {
    split.type = "time";
  }

  Object simulation;
  Table impressions;
  Object log;
  // Unix time of 1 March 2024.
  Column split{Numbers{1'709'251'200}};
};

void replay_caps(ApiCaller& caller, int user_count) {
  const DisplayFixture display(caller, user_count);
  const Table caps = Table().add_column("campaign", Numbers{1, 2}).add_column("cap", Numbers{3, 0});
  caller.call_function("replay_cap",
                       add_prices({{"log", display.log}, {"cap", caps}, {"by", "ad_format"}}));
  caller.call_function("replay_cap",
                       add_prices({{"log", display.log}, {"cap", 2}, {"per", "day"}}));
  const Table curve = caller.call_for_table(
      "frequency_curve",
      add_prices(
          {{"log", display.log}, {"by", "campaign"}, {"per", "week"}, {"split", display.split}}));
  caller.call_function("as_chart", {{"x", curve}});
  const Table counts = Table()
                           .add_column("exposure", Numbers{1, 3})
                           .add_column("impressions", Numbers{90, 40})
                           .add_column("clicks", Numbers{2, 0});
  caller.call_function("frequency_curve", add_prices({{"log", counts}}));
  build_charts(caller, display.log, {"views"}, {});
}

void fit_cap_policies(ApiCaller& caller, int user_count) {
  const DisplayFixture display(caller, user_count);
  const Column user_ids = display.impressions["user"];
  const Table segments =
      Table()
          .add_column("user", user_ids)
          .add_column("segment", map_column(user_ids, [](double user, Index /*row*/) {
                        return static_cast<Index>(user) % 5;
                      }));
  const Values fit_arguments{{"log", display.log},
                             {"method", "profit"},
                             {"features", Strings{"ad_format", "true_ctr"}},
                             {"segments", segments}};
  const Object policy =
      save_and_reload(caller, caller.call_for_object("fit_caps", add_prices(fit_arguments)));
  caller.call_function("predict_caps",
                       {{"policy", policy}, {"log", display.log}, {"segments", segments}});

  const Values comparison{
      {"log", display.log},
      {"split", display.split},
      {"folds", 2},
      {"max_examples", 400},
      {"methods", Strings{"none", "mean", "static", "regression", "two_stage"}}};
  const Table compared = caller.call_for_table("compare_caps", add_prices(comparison));
  caller.call_function("as_chart", {{"x", compared}});
  for (const char* function : {"select_cap_method", "recommend_caps"}) {
    caller.call_function(function, {{"comparison", compared},
                                    {"log", display.log},
                                    {"split", display.split},
                                    {"method", "static"}});
  }
  for (const char* function : {"list_parameters", "get_version"})
    caller.call_function(function, {});
  for (const char* function : {"percent", "money", "signed_money"})
    caller.call_function(function, {{"value", 0.25}});
  const Table examples = caller.call_for_table("cap_examples", {{"log", display.log}});
  for (const char* target : {"clicked", "views"})
    caller.call_function("rank_features",
                         {{"examples", examples}, {"target", target}, {"max_examples", 400}});
}

void join_tables(ApiCaller& caller, int user_count) {
  const Table rows = get_member_table(
      caller.call_for_object("simulate_display_log", {{"users", user_count / 2}}), "impressions");
  const auto make_strided_ids = [&](Index step) {
    return map_column(rows["user"],
                      [step](double /*user*/, Index row) { return row / step * step; });
  };
  const Table requests = select_columns(rows, {"user", "ad_format"})
                             .add_column("event", make_row_indices(rows["user"]));
  const Table impressions = select_columns(rows, {"time"})
                                .add_column("event", make_strided_ids(2))
                                .add_column("ad", rows["campaign"]);
  const Table ads = Table()
                        .add_column("ad", Numbers{1, 2, 3, 3})
                        .add_column("campaign", Strings{"a", "a", "b", "c"});
  for (const Table& clicks :
       {Table().add_column("event", make_strided_ids(50)),
        select_columns(rows, {"user", "time"}).add_column("ad", rows["campaign"])}) {
    caller.call_function("join_events",
                         {{"requests", requests},
                          {"impressions", impressions},
                          {"views", Table().add_column("event", make_strided_ids(4))},
                          {"clicks", clicks},
                          {"ads", ads}});
  }
}

}  // namespace

std::map<std::string, Workflow> get_workflows() {
  return {{"Audiences", make_audiences},  {"Fits", fit_models},  {"Models", query_models},
          {"Studies", run_studies},       {"Plans", make_plans}, {"Replays", replay_caps},
          {"Policies", fit_cap_policies}, {"Joins", join_tables}};
}

}  // namespace adsegment::bindings
