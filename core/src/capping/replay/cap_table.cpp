#include "capping/replay/cap_table.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "capping/window/duration.hpp"
#include "partition/input_tables.hpp"

namespace adsegment::capping {
namespace {

// Returns the codes of `pair_feature` followed by those of `table_feature`, in a common dictionary.
Array<Code> concatenate_codes(const Feature& pair_feature, const Feature& table_feature,
                              const Context& context) {
  const Dictionary levels = merge_dictionaries(pair_feature.levels, table_feature.levels);
  Buffer<Code> codes = recode_feature(levels, pair_feature, context);
  const Buffer<Code> table_codes = recode_feature(levels, table_feature, context);
  codes.insert(codes.end(), table_codes.begin(), table_codes.end());
  return codes;
}

Strings get_key_names(Strings features) {
  features.insert(features.begin(), "user");
  return features;
}

// Throws InputError if the text column "per", "count" or "window" of a cap table differs from
// `counting`. They are read with no role, since a file's column with the role "count" is numeric.
void validate_counting_columns(const TableReader& reader, const CountingOptions& counting) {
  for (const auto& [name, read_field] : reader.get_extra_fields()) {
    if (name != "per" && name != "count" && name != "window") continue;
    const Field field = read_field();
    if (!field.column.is_text()) continue;
    std::string expected = format_duration(counting.per);
    if (name == "count") expected = get_counted_event_names()[static_cast<int>(counting.count)];
    if (name == "window") expected = get_window_type_names()[static_cast<int>(counting.window)];
    for (const Index row : make_interruptible_range(field.size())) {
      const std::string_view text = field.column.get_text(row);
      if (text.empty() || text == expected) continue;
      if (name == "per" && parse_duration(text, "cap.per") == counting.per) continue;
      std::string message = quote_text(text) + " differs from the argument `" + name;
      message += "`, which is " + quote_text(expected) + ". Give `" + name;
      message += "` = " + quote_text(text) + ", or remove the column.";
      field.throw_row_error(row, message);
    }
  }
}

TableReader make_cap_reader(const Frame& table, const Strings& features) {
  Strings roles = get_key_names(features);
  roles.emplace_back("cap");
  return {"`cap`", table, roles};
}

struct TableReplay {
  KeyedSums<ReplaySum> sums;
  Index unmatched_count = 0;

  TableReplay& operator+=(const TableReplay& other) {
    sums += other.sums;
    unmatched_count += other.unmatched_count;
    return *this;
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("sums", self.sums);
    visit("unmatched", self.unmatched_count);
  }
};

TableReplay replay_partition_caps(const ImpressionLog& log, const partition::Frames& frames,
                                  const ReplayOptions& options, const Breakdown& by,
                                  const Context& context) {
  const TableReader reader = make_cap_reader(frames["`cap`"], log.get_feature_names());
  const Field cap_field = reader.read_required_field("cap");
  const Array<double> row_caps = read_caps(cap_field, context);
  const Strings candidate_keys = get_key_names(log.get_feature_names());
  Strings keys;
  CodeColumns columns;
  for (const std::string& name : candidate_keys) {
    const auto field = reader.read_optional_field(name);
    if (!field) continue;
    keys.push_back(name);
    const Feature pair_feature = name == "user" ? log.make_user_feature() : log.get_feature(name);
    columns.push_back(
        concatenate_codes(to_categorical(pair_feature, context),
                          to_categorical(read_feature(name, *field, context), context), context));
  }
  if (keys.empty()) {
    throw InputError("`cap` has no key column. Give any of " + format_quoted_list(candidate_keys) +
                     ".");
  }

  const Grouping groups = group_rows(columns, log.get_pair_count() + row_caps.size(), context);
  std::vector<double> group_caps(groups.size(), kMissing);
  for (const Index row : make_interruptible_range(row_caps.size())) {
    const double previous_cap =
        std::exchange(group_caps[groups.group_ids[log.get_pair_count() + row]], row_caps[row]);
    if (!is_missing(previous_cap) && previous_cap != row_caps[row]) {
      cap_field.throw_row_error(row, "an earlier row gives the same " + format_list(keys) +
                                         " another cap. Keep one of them.");
    }
  }
  Buffer<double> caps(log.get_pair_count());
  Index unmatched_count = 0;
  for (const Index pair : make_interruptible_range(log.get_pair_count())) {
    const double cap = group_caps[groups.group_ids[pair]];
    unmatched_count += is_missing(cap) ? 1 : 0;
    caps[pair] = is_missing(cap) ? kNoCap : cap;
  }
  return {sum_replay(log, std::move(caps), options, by, context), unmatched_count};
}

}  // namespace

Array<double> read_caps(const Field& field, const Context& context) {
  const Array<double> caps = read_numbers(field, context);
  validate_rows(
      field, context,
      [&](Index row) { return !(caps[row] >= 0) || caps[row] != std::floor(caps[row]); },
      [&](Index row) {
        return (is_missing(caps[row]) ? "the cap is missing"
                                      : format_number(caps[row]) + " is not a cap") +
               ". Give a whole number of 0 or more, or infinity for no cap.";
      });
  return caps;
}

KeyedSums<ReplaySum> replay_cap_table(const PartitionedLog& log, const Frame& table,
                                      const ReplayOptions& options, const Breakdown& by,
                                      const Context& context) {
  if (table.partitioning.backend != Partitioning::Backend::kCluster) {
    validate_counting_columns(make_cap_reader(table, log.summary.features), options.counting);
  }
  partition::InputTables tables({{"`cap`", table}}, log.partitions.partitioning);
  if (!tables.partitioning.is_in_memory()) {
    const TableReader reader = make_cap_reader(table, log.summary.features);
    const bool is_partitioned =
        table.partitioning.backend == Partitioning::Backend::kCluster ||
        (tables.partitioning.backend == Partitioning::Backend::kDisk && reader.has_column("user"));
    tables.partition_tables({{reader, is_partitioned ? "user" : ""}}, {}, nullptr,
                            context.make_subcontext(0));
  }
  const TableReplay replay =
      partition::reduce_partitions<"capping.replay_partition_caps", replay_partition_caps>(
          context, log.partitions, tables, options, by);
  if (replay.unmatched_count > 0) {
    context.show_message("`cap` has no row for " + format_integer(replay.unmatched_count) + " of " +
                         format_count(log.summary.pair_count, "user-campaign pair") +
                         ", which get no cap.");
  }
  return replay.sums;
}

}  // namespace adsegment::capping
