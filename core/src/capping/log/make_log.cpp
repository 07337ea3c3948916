#include "capping/log/make_log.hpp"

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "capping/log/history.hpp"
#include "capping/log/join_events.hpp"

namespace adsegment::capping {
namespace {

constexpr double kPartitioningProgressShare = 0.6;

EventTables make_event_tables(const partition::Frames& frames, Index partition) {
  return {frames.find_frame("requests"), frames["impressions"],
          frames.find_frame("views"),    frames["clicks"],
          frames.find_frame("ads"),      partition == 0};
}

ImpressionLog read_partition(const partition::Frames& frames, Index /*partition*/,
                             LogOptions options, const Context& context) {
  options.history = frames.find_frame("history");
  return read_log(frames["impressions"], options, context);
}

ImpressionLog join_partition(const partition::Frames& frames, Index partition, LogOptions options,
                             const Context& context) {
  options.history = frames.find_frame("history");
  return join_events(make_event_tables(frames, partition), options, context);
}

// Routes every row of an event to the partition of the impression's user. The rows of an event with
// no known user stay in `current_partition`, where they are counted as removed.
partition::ShuffleOutput<partition::RecordBatch> shuffle_events_by_user(
    const partition::Frames& frames, Index current_partition, const LogOptions& options,
    Index partition_count, const Context& context) {
  const LinkedEvents linked(make_event_tables(frames, current_partition), options.columns, context);
  const auto compute_user_partitions = [&](const Field& users) {
    return partition::assign_row_partitions(users.column, options.unknown_users, partition_count,
                                            context);
  };
  const Buffer<std::int32_t> impression_partitions =
      compute_user_partitions(linked.links.get_required_field("user"));
  partition::ShuffleOutput<partition::RecordBatch> output;
  if (!linked.events) return output;
  const KeyedTable& impressions = *linked.events;
  const auto shuffle_table = [&](const TableReader& reader, bool by_event) {
    const partition::RecordBatch& batch = frames.batches.at(reader.get_table_name());
    Buffer<std::int32_t> destinations =
        reader.get_table_name() != "views" && reader.has_column("user")
            ? compute_user_partitions(reader.read_required_field("user"))
            : Buffer<std::int32_t>(reader.read_required_field("event").size(),
                                   partition::kAnyPartition);
    if (by_event) {
      const Ids events = read_ids(reader.read_required_field("event"), context);
      const Buffer<Index> impression_rows = impressions.find_rows(events);
      for (const Index row : make_interruptible_range(std::ssize(destinations))) {
        if (events.codes[row] < 0) continue;
        const bool has_known_user =
            impression_rows[row] >= 0 &&
            impression_partitions[impression_rows[row]] != partition::kAnyPartition;
        destinations[row] = has_known_user ? impression_partitions[impression_rows[row]]
                                           : static_cast<std::int32_t>(current_partition);
      }
    }
    partition::append_to_shuffle(output, batch, std::move(destinations), partition_count, context);
  };
  shuffle_table(linked.impressions, true);
  shuffle_table(linked.clicks, linked.clicks.has_column("event"));
  if (linked.requests) shuffle_table(*linked.requests, true);
  if (linked.views) shuffle_table(*linked.views, true);
  if (const auto history = frames.find_frame("history")) {
    shuffle_table(make_history_reader(*history, options.columns), false);
  }
  return output;
}

template <auto kRead>
void partition_inputs(partition::InputTables& tables,
                      std::vector<partition::PartitionSpec> partition_specs,
                      const LogOptions& options, const Context& context) {
  if (const auto history = tables.local_value.find_frame("history")) {
    partition_specs.push_back({make_history_reader(*history, options.columns), "user"});
  }
  tables.partition_tables(
      partition_specs, options.unknown_users,
      [&](const partition::Frames& empty_frames) {
        kRead(empty_frames, 0, options, context.make_subcontext(0));
      },
      context);
}

template <partition::StepName kName, auto kRead>
PartitionedLog read_partitions(const partition::InputTables& tables, LogOptions options,
                               const Context& context) {
  const auto read_log_once = [&](const Context& step) {
    return make_partitioned_log(
        partition::map_partitions<kName, kRead>(step, tables, partition::PartitionIndex(), options),
        step);
  };
  // A single partition cannot determine that a column duplicates `clicked`. Such a column is rare,
  // and requires a second pass.
  if (!tables.partitioning.is_in_memory()) options.copies_of_clicked.emplace();
  PartitionedLog log = read_log_once(context);
  Strings click_copies;
  for (const auto& [name, match] : log.summary.click_matches) {
    if (match.is_copy()) click_copies.push_back(name);
  }
  if (click_copies.size() != log.summary.copies_of_clicked.size()) {
    options.copies_of_clicked = click_copies;
    log = read_log_once(context.make_subcontext(0));
  }
  if (log.summary.input_row_count == 0) {
    throw InputError("impressions has no rows. Give a log of ads shown to users.");
  }
  if (log.summary.impression_count == 0) {
    throw InputError("impressions has no row left. " +
                     audience::describe_removals(log.summary.removed).front() +
                     " Check the ids, and `unknown_users`.");
  }
  return log;
}

}  // namespace

PartitionedLog make_log(partition::InputTables tables, const LogOptions& options,
                        const Context& context) {
  if (tables.partitioning.is_in_memory())
    return read_partitions<"capping.read_partition", read_partition>(tables, options, context);
  const TableReader impressions =
      make_impressions_reader(tables.local_value["impressions"], options.columns);
  partition_inputs<read_partition>(tables, {{impressions, "user", options.features}}, options,
                                   context.make_subcontext(kPartitioningProgressShare));
  return read_partitions<"capping.read_partition", read_partition>(
      tables, options, context.make_subcontext(1 - kPartitioningProgressShare));
}

PartitionedLog make_joined_log(partition::InputTables tables, const LogOptions& options,
                               const Context& context) {
  if (tables.partitioning.is_in_memory())
    return read_partitions<"capping.join_partition", join_partition>(tables, options, context);
  const EventReaders readers(make_event_tables(tables.local_value, 0), options.columns);
  const bool by_event = readers.has_event_ids();
  // Ties between duplicates are broken on all columns, so all columns are retained.
  const std::optional<Strings> all_extra_columns;
  std::vector<partition::PartitionSpec> partition_specs{
      {readers.impressions, by_event ? "event" : "user",
       by_event ? all_extra_columns : options.features},
      {readers.clicks, by_event && readers.clicks.has_column("event") ? "event" : "user"}};
  if (readers.requests) partition_specs.push_back({*readers.requests, "event", all_extra_columns});
  if (readers.views) {
    partition_specs.push_back(
        {*readers.views, "event", Strings(), {"user", "ad", "campaign", "time", "cost", "value"}});
  }
  if (readers.ads) partition_specs.push_back({*readers.ads, "", all_extra_columns});
  partition_inputs<join_partition>(tables, partition_specs, options,
                                   context.make_subcontext(kPartitioningProgressShare));
  const Context remaining_step =
      context.make_subcontext((1 - kPartitioningProgressShare) / (by_event ? 2 : 1));
  if (by_event) {
    const Index partition_count = tables.partitioning.partition_count;
    tables.datasets = {
        partition::shuffle_partitions<"capping.shuffle_events_by_user", shuffle_events_by_user>(
            remaining_step, partition_count, tables, partition::PartitionIndex(), options,
            partition_count)
            .dataset};
  }
  return read_partitions<"capping.join_partition", join_partition>(tables, options, remaining_step);
}

}  // namespace adsegment::capping
