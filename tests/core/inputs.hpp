// Builders of small inputs, and conversions of results to values that GoogleTest can compare.
#pragma once

#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "adsegment/common/missing.hpp"
#include "adsegment/table/options.hpp"
#include "audience/removals.hpp"
#include "common/random.hpp"
#include "support.hpp"
#include "table/ids.hpp"

namespace adsegment {

inline Table make_table(const Table::Columns& columns) {
  Table table;
  for (const auto& [name, column] : columns) table.add_column(name, column);
  return table;
}

inline Frame make_frame(const Table::Columns& columns) { return make_table(columns); }

inline Dictionary read_default_unknown_users() {
  return read_ids({InputOptions().unknown_users, "unknown_users", {}}, Context(1)).dictionary;
}

inline Column make_timestamps(Numbers seconds) {
  Column column(std::move(seconds));
  column.type = "time";
  return column;
}

inline Dictionary make_dictionary(Column ids) {
  return read_ids({std::move(ids), "ids", {}}, Context(1)).dictionary;
}

// Returns `count` uniform integers in [0, `bound`).
inline Numbers draw_integers(RandomStream& random, Index count, Index bound) {
  Numbers numbers(count);
  for (double& number : numbers) number = static_cast<double>(random.draw_index(bound));
  return numbers;
}

// Returns a copy of `frame` that requests `partition_count` partitions on disk.
inline Frame request_disk_partitions(Frame frame, Index partition_count) {
  frame.partitioning = {Partitioning::Backend::kDisk, partition_count};
  return frame;
}

template <class Range>
auto to_vector(const Range& range) {
  return std::vector(range.begin(), range.end());
}

inline Strings to_strings(const Column& column) {
  Strings strings;
  for (Index row = 0; row < column.size(); ++row) {
    strings.push_back(column.is_text() ? std::string(column.get_text(row))
                                       : format_number(column.get_number(row)));
  }
  return strings;
}

inline Strings to_strings(const Dictionary& dictionary) {
  return to_strings(dictionary.to_column());
}

using CountsByRule = std::map<std::string, Index>;

// Returns the nonzero values of the member `counter` of `removals`.
inline CountsByRule count_by_rule(
    const audience::Removals& removals,
    Index audience::Removal::* counter = &audience::Removal::event_row_count) {
  CountsByRule counts;
  for (const audience::Removal& removal : removals) {
    if (removal.*counter != 0) counts[removal.rule] = removal.*counter;
  }
  return counts;
}

// Compares elementwise with an absolute `tolerance`. A missing value equals only a missing value.
inline testing::AssertionResult are_near(const Numbers& actual, const Numbers& expected,
                                         double tolerance = 1e-9) {
  const auto is_near = [&](double a, double b) {
    return is_missing(a) ? is_missing(b) : std::abs(a - b) <= tolerance;
  };
  if (std::equal(actual.begin(), actual.end(), expected.begin(), expected.end(), is_near))
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << testing::PrintToString(actual) << " differs from " << testing::PrintToString(expected);
}

}  // namespace adsegment
