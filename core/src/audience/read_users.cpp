#include "audience/read_users.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "audience/row_filter.hpp"
#include "audience/time_split.hpp"

namespace adsegment::audience {
namespace {

Audience aggregate_user_rows(AudienceRows rows, const TokenSources& sources, TimeSplit split,
                             const Context& context) {
  Audience users;
  const Dictionary ids = rows.unify_users(context);
  drop_late_behaviour(rows, split, context);
  users.corpus = aggregate_behaviour(rows.behaviour, context);
  const Times& times = rows.event_times;
  if (!times.values.empty()) {
    RowFilter(rows.events.users, rows.removals, &Removal::event_row_count, context)
        .drop_rows("after_split", [&](Index row) { return times.values[row] >= split.time; });
    users.history = aggregate_history(rows.events, times, split.time, context);
  }
  if (rows.has_events) {
    add_tokens(users.corpus,
               build_history_tokens(rows.events, rows.token_columns, times, split.time, context),
               context);
  }
  if (rows.attributes) users.attributes = rows.attributes->attributes;
  if (!sources.attributes.empty()) {
    add_tokens(users.corpus, build_attribute_tokens(users.attributes, ids, context), context);
  }
  users.corpus.vocabulary.sources = sources;
  users.removals = rows.removals;
  return users;
}

Audience read_untimed_users(const partition::Frames& frames, const ReadOptions& options,
                            const TokenSources& sources, const Context& context) {
  return aggregate_user_rows(read_partition_rows(frames, options, context), sources, {}, context);
}

RemovalSum get_removals(const Audience& users, const Context& /*context*/) {
  return {users.removals};
}

// Compares the table `name` with the model's inputs.
void check_table(const std::string& name, bool is_given, bool is_expected, const Context& context) {
  if (is_given && !is_expected) {
    throw InputError("The model was fitted without " + (name == "events" ? "history" : name) +
                     ", so it cannot use `" + name + "`. Omit `" + name +
                     "`, or fit the model again with it.");
  }
  if (is_expected && !is_given) {
    context.show_message("The model was fitted with " + (name == "events" ? "history" : name) +
                         ", but `" + name + "` is not given, so every user is taken to have none.");
  }
}

ReadOptions make_user_read_options(const UserTables& tables, const ModelInputs& inputs,
                                   const Context& context) {
  const TokenSources& sources = inputs.sources;
  const AttributeSchema& schema =
      inputs.attributes.empty() ? sources.attributes : inputs.attributes;
  const bool has_behaviour = !std::holds_alternative<std::monostate>(tables.behaviour);
  if (!has_behaviour && !tables.events && !tables.attributes) {
    throw InputError("No users are given. Give their behaviour, `events` or `attributes`.");
  }
  if (has_behaviour && !sources.has_behaviour && sources.has_history) {
    throw InputError(
        "The model was fitted to history, without behaviour. Give the users' earlier events as "
        "`events` (--events on the command line), and omit the behaviour.");
  }
  check_table("behaviour", has_behaviour, sources.has_behaviour, context);
  check_table("events", tables.events.has_value(), sources.has_history, context);
  // Attributes that the model does not use still name users to include.
  check_table("attributes", tables.attributes && !schema.empty(), !schema.empty(), context);
  ReadOptions options{tables.columns, tables.unknown_users, inputs.pattern, sources.token_columns,
                      schema};
  const auto* behaviour = std::get_if<Frame>(&tables.behaviour);
  options.reads_event_times = tables.events && (tables.split || !inputs.split.values.empty());
  options.reads_behaviour_times =
      tables.split && behaviour != nullptr &&
      make_behaviour_reader(*behaviour, tables.columns).has_column("time");
  options.requires_cost = inputs.has_history_cost;
  if (tables.split && !options.reads_event_times && !options.reads_behaviour_times) {
    throw InputError("`split` is given, but no table has a column \"time\". Omit `split`.");
  }
  return options;
}

partition::Partitioned<Audience> read_user_partitions(const UserTables& tables,
                                                      const ModelInputs& inputs,
                                                      const Context& context) {
  partition::InputTables input_tables = tables.make_input_tables();
  const ReadOptions options = make_user_read_options(tables, inputs, context);
  const bool is_timed = options.reads_event_times || options.reads_behaviour_times;
  partition::Partitioned<AudienceRows> rows;
  if (input_tables.partitioning.is_in_memory()) {
    rows = read_audience_rows(input_tables.local_value, tables.get_matrix(), options, context);
  } else {
    partition_by_user(input_tables, options, context);
    if (!is_timed) {
      return partition::map_partitions<"audience.read_untimed_users", read_untimed_users>(
          context, input_tables, options, inputs.sources);
    }
    rows = partition::map_partitions<"audience.read_user_rows", read_partition_rows>(
        context, input_tables, options);
  }
  const TimeSplit split =
      is_timed ? choose_scoring_split(rows, tables.split, inputs.split, context) : TimeSplit();
  return partition::map_partitions<"audience.aggregate_user_rows", aggregate_user_rows>(
      context, std::move(rows), inputs.sources, split);
}

}  // namespace

partition::Partitioned<Audience> read_users(const UserTables& tables, const ModelInputs& inputs,
                                            const Context& context) {
  const Context step_context = context.make_subcontext(0);
  partition::Partitioned<Audience> users = read_user_partitions(tables, inputs, step_context);
  const RemovalSum removed =
      partition::reduce_partitions<"audience.get_removals", get_removals>(step_context, users);
  for (const std::string& line : describe_removals(removed.removals)) context.show_message(line);
  return users;
}

void report_missing_inputs(const AudienceSummary& summary, const ModelInputs& inputs,
                           const Context& context) {
  const auto contains_all = [](const Strings& names, const Strings& expected_names) {
    return std::ranges::all_of(expected_names, [&](const std::string& name) {
      return std::ranges::count(names, name) > 0;
    });
  };
  const TokenSources& sources = inputs.sources;
  Strings missing;
  if (sources.has_history && !summary.sources.has_history) missing.emplace_back("history");
  if (!contains_all(summary.sources.token_columns, sources.token_columns)) {
    missing.emplace_back("`token_columns`");
  }
  if (inputs.has_history_cost && !summary.events.schema.has_cost) missing.emplace_back("cost");
  if (!contains_all(summary.attributes.numeric_columns, inputs.attributes.numeric_columns) ||
      !contains_all(summary.attributes.categorical_columns,
                    inputs.attributes.categorical_columns)) {
    missing.emplace_back("attributes");
  }
  if (missing.empty()) return;
  context.show_message("The audience lacks the " + format_list(missing) +
                       " that the model was fitted with, so results are less accurate.");
}

}  // namespace adsegment::audience
