// Builds an audience from input tables, in memory or in partitions according to their partitioning.
#pragma once

#include <optional>
#include <variant>

#include "audience/partitioned_audience.hpp"
#include "partition/input_tables.hpp"

namespace adsegment::audience {

// The tables that describe users. At least one must be present.
struct UserTables {
  std::optional<Frame> events;
  std::variant<std::monostate, Frame, SparseMatrix> behaviour;
  std::optional<Frame> attributes;
  ColumnMap columns;
  Dictionary unknown_users;
  std::optional<Field> split;

  const SparseMatrix* get_matrix() const { return std::get_if<SparseMatrix>(&behaviour); }
  // Throws InputError if `behaviour` is a matrix and another table is partitioned.
  partition::InputTables make_input_tables() const;
};

// `tables.events` is required. `token_columns` names the columns of the events whose values before
// the split become tokens.
PartitionedAudience read_audience(const UserTables& tables, const Strings& token_columns,
                                  const Context& context);

}  // namespace adsegment::audience
