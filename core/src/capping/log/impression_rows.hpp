// Validated impressions in input order.
#pragma once

#include <optional>
#include <vector>

#include "capping/log/log.hpp"
#include "table/reader.hpp"

namespace adsegment::capping {

struct ImpressionRows {
  // A row whose user code is negative is dropped, and is already counted in `removed`.
  Ids users;
  Ids campaigns;
  Times times;
  Buffer<std::uint8_t> outcomes;
  Array<double> click_times;
  Array<double> costs;
  Array<double> values;
  // The candidate feature columns.
  std::vector<TableReader::LazyField> extra_columns;
  audience::Removals removed;
};

// Options common to read_log() and join_events().
struct LogOptions {
  std::optional<Frame> history;
  // The extra columns to retain as features. Defaults to all columns of a supported type.
  std::optional<Strings> features;
  ColumnMap columns;
  Dictionary unknown_users;
  // The columns that duplicate `clicked`. If unset, the columns are detected from the input rows.
  std::optional<Strings> copies_of_clicked = std::nullopt;

  // `history` is not serialized here, since it is partitioned with the other input tables.
  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("features", self.features);
    visit("columns", self.columns);
    visit("unknown_users", self.unknown_users);
    visit("copies_of_clicked", self.copies_of_clicked);
  }
};

// Records `row_count` dropped rows under `rule`, unless `row_count` is 0.
void record_dropped_rows(audience::Removals& removed, const std::string& rule, Index row_count);

// Reads `field` as prices, each non-negative or missing. Returns an empty array if `field` is
// unset.
Array<double> read_row_prices(const std::optional<Field>& field, const Context& context);

// Sets `rows.users` and `rows.campaigns`. Drops `unknown_users`, and throws InputError for a
// missing campaign in a retained row. `already_dropped_count` rows with no user are already counted
// under other removal rules.
void read_pairs(ImpressionRows& rows, const Field& users, const Field& campaigns,
                const Dictionary& unknown_users, Index already_dropped_count,
                const Context& context);

TableReader make_impressions_reader(Frame frame, ColumnMap columns);

// Reads a log from a single table, `impressions`. The result may be empty.
ImpressionLog read_log(const Frame& impressions, const LogOptions& options, const Context& context);

// Sorts `rows` and computes the features of each pair. `readers` are the readers of the input
// tables, used to validate `options.columns`.
ImpressionLog build_log(ImpressionRows rows, const LogOptions& options,
                        std::vector<const TableReader*> readers, const Context& context);

}  // namespace adsegment::capping
