#include "audience/read_audience.hpp"

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "audience/exposure_details.hpp"
#include "audience/time_split.hpp"
#include "common/ragged_builders.hpp"
#include "partition/input_tables.hpp"

namespace adsegment::audience {
namespace {

constexpr double kPartitioningProgressShare = 0.6;

// Counts each user's behaviour rows and distinct queries. If `queries` is null, the query count is
// the number of distinct tokens.
Array<Audience::Activity> count_activity(const Ids& users, const Ids* queries, const Corpus& corpus,
                                         const Context& context) {
  Buffer<Audience::Activity> activity(corpus.users.size());
  for (Index user = 0; user < std::ssize(activity); ++user) {
    activity[user] = {0, static_cast<std::int32_t>(std::ssize(corpus.documents[user]))};
  }
  for (const Code user : make_interruptible_range(users.codes)) {
    if (user >= 0) ++activity[user].behaviour_row_count;
  }
  if (queries == nullptr) return activity;
  const auto emit_query = [&](Index row, const auto& emit) {
    if (users.codes[row] >= 0) emit(users.codes[row], {queries->codes[row], 1});
  };
  const auto distinct_queries = merge_duplicate_tokens(
      group_items<TokenCount>(context, std::ssize(users.codes), std::ssize(activity), emit_query),
      context);
  for (Index user = 0; user < std::ssize(activity); ++user) {
    activity[user].query_count = static_cast<std::int32_t>(std::ssize(distinct_queries[user]));
  }
  return activity;
}

// Moves the events before `split` into the history of `audience`, and returns their tokens.
Corpus extract_history(AudienceRows& rows, const TimeSplit& split, Audience& audience,
                       const Context& context) {
  const Times& times = rows.event_times;
  audience.history = aggregate_history(rows.events, times, split.time, context);
  Corpus tokens = build_history_tokens(rows.events, rows.token_columns, times, split.time, context);
  for_each_index(context, make_even_blocks(times.values.size()), [&](Index row) {
    if (times.values[row] < split.time) rows.events.users.codes[row] = kNoCode;
  });
  return tokens;
}

void aggregate_behaviour_rows(AudienceRows& rows, Audience& audience, const Context& context) {
  BehaviourRows& behaviour = rows.behaviour;
  audience.corpus = aggregate_behaviour(behaviour, context);
  audience.query_unit = behaviour.tokens_by_content ? "texts" : "tokens";
  if (rows.queries) {
    audience.query_unit = "queries";
  } else if (behaviour.tokens_by_content) {
    rows.queries = std::move(behaviour.contents);
  }
  audience.activity = count_activity(behaviour.users, rows.queries ? &*rows.queries : nullptr,
                                     audience.corpus, context);
}

Audience aggregate_rows(AudienceRows rows, const ReadOptions& options,
                        std::optional<TimeSplit> split, const Context& context) {
  Audience audience;
  const Dictionary users = rows.unify_users(context);
  TokenSources sources{rows.has_behaviour, split && split->has_history, options.token_columns, {}};
  std::optional<Corpus> other_tokens;
  std::optional<double> midpoint;
  if (split) {
    drop_late_behaviour(rows, *split, context);
    audience.split = rows.event_times.format_time(split->time);
    if (split->day_length > 0 && rows.event_times.are_timestamps) {
      audience.behaviour_times = BehaviourTimes::kDates;
    }
    if (!options.reads_behaviour_times) audience.behaviour_times = BehaviourTimes::kNone;
    if (split->has_history) other_tokens = extract_history(rows, *split, audience, context);
    if (!is_missing(split->midpoint)) midpoint = split->midpoint;
  }
  audience.removals = rows.removals;
  audience.events = aggregate_events(rows.events, context);
  add_exposure_details(audience.events, rows.events, rows.event_times, midpoint, context);
  rows.event_times = rows.behaviour_times = {};
  if (rows.attributes) audience.attributes = rows.attributes->attributes;
  if (!sources.has_behaviour && !sources.has_history) {
    sources.attributes = audience.attributes.schema;
    other_tokens = build_attribute_tokens(audience.attributes, users, context);
  }

  aggregate_behaviour_rows(rows, audience, context);
  if (other_tokens) add_tokens(audience.corpus, *other_tokens, context);
  if (!sources.has_behaviour)
    audience.activity = count_activity({}, nullptr, audience.corpus, context);
  audience.corpus.vocabulary.sources = std::move(sources);
  drop_inactive_users(audience, context);
  return audience;
}

Audience read_untimed_partition(const partition::Frames& frames, const ReadOptions& options,
                                const Context& context) {
  return aggregate_rows(read_partition_rows(frames, options, context), options, {}, context);
}

// Times are read if they are requested, if both tables have them, or if the history is needed.
ReadOptions make_read_options(const UserTables& tables, const Strings& token_columns,
                              const Context& context) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): an audience always has events.
  const TableReader events = make_events_reader(tables.events.value(), tables.columns);
  const auto* behaviour = std::get_if<Frame>(&tables.behaviour);
  const bool has_behaviour = !std::holds_alternative<std::monostate>(tables.behaviour);
  const bool has_behaviour_times =
      behaviour != nullptr && make_behaviour_reader(*behaviour, tables.columns).has_column("time");
  if (!has_behaviour && !tables.attributes && !events.has_column("time")) {
    for (const char* role : {"user", "ad", "clicks"}) {
      if (!events.has_column(role)) events.read_required_field(role);
    }
    throw InputError(
        "events has no column \"time\", so it gives no history to learn from. Add that column or "
        "name it in `columns`, or give `behaviour` or `attributes`.");
  }
  for (const std::string name : {"position", "placement"}) {
    if (events.has_column("stratum") || !find_column_index(events.get_column_names(), name))
      continue;
    context.show_message("events has a column " + quote_text(name) +
                         ". If it affects clicks, map \"stratum\" to it in `columns`, so that "
                         "lift is measured within each " +
                         name + ".");
  }
  ReadOptions options{tables.columns, tables.unknown_users, "", token_columns, std::nullopt};
  options.reads_event_times =
      tables.split || !token_columns.empty() ||
      (events.has_column("time") && (has_behaviour_times || !has_behaviour));
  options.reads_behaviour_times = options.reads_event_times && has_behaviour_times;
  options.reads_queries = true;
  return options;
}

}  // namespace

partition::InputTables UserTables::make_input_tables() const {
  std::map<std::string, Frame> frames;
  if (events) frames["events"] = *events;
  if (const auto* frame = std::get_if<Frame>(&behaviour)) frames["behaviour"] = *frame;
  if (attributes) frames["attributes"] = *attributes;
  partition::InputTables tables(std::move(frames));
  if (get_matrix() != nullptr && !tables.partitioning.is_in_memory()) {
    throw InputError(
        "behaviour is a matrix, which cannot be partitioned with the events. Pass `behaviour` as a "
        "table.");
  }
  return tables;
}

PartitionedAudience read_audience(const UserTables& tables, const Strings& token_columns,
                                  const Context& context) {
  partition::InputTables inputs = tables.make_input_tables();
  const ReadOptions options = make_read_options(tables, token_columns, context);
  partition::Partitioned<AudienceRows> rows;
  Context step_context = context;
  if (inputs.partitioning.is_in_memory()) {
    rows = read_audience_rows(inputs.local_value, tables.get_matrix(), options, context);
  } else {
    partition_by_user(inputs, options, context.make_subcontext(kPartitioningProgressShare));
    step_context = context.make_subcontext((1 - kPartitioningProgressShare) /
                                           (options.reads_event_times ? 2 : 1));
    if (!options.reads_event_times) {
      return make_validated_audience(
          partition::map_partitions<"audience.read_untimed_partition", read_untimed_partition>(
              step_context, inputs, options),
          context);
    }
    rows = partition::map_partitions<"audience.read_partition_rows", read_partition_rows>(
        step_context, inputs, options);
  }
  const std::optional<TimeSplit> split =
      choose_split(rows, tables.split, !token_columns.empty(), context.make_subcontext(0));
  return make_validated_audience(
      partition::map_partitions<"audience.aggregate_rows", aggregate_rows>(
          step_context, std::move(rows), options, split),
      context);
}

}  // namespace adsegment::audience
