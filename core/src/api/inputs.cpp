#include "api/inputs.hpp"

#include "api/call.hpp"
#include "api/validation.hpp"

namespace adsegment::api {

Field make_argument_field(const std::string& name, Column column) {
  return {std::move(column), "`" + name + "`",
          [](Index row) { return "value " + std::to_string(row + 1); }};
}

Field make_scalar_field(const std::string& name, Column column) {
  if (column.size() != 1)
    throw_invalid_argument(name, "one value", format_count(column.size(), "value"));
  return {std::move(column), "`" + name + "`", [](Index /*row*/) { return std::string(); }};
}

Dictionary read_unknown_users(const InputOptions& input, const Context& context) {
  return read_ids(make_argument_field("unknown_users", input.unknown_users), context).dictionary;
}

audience::UserTables make_user_tables(Users users, const Context& context) {
  UserDataOptions& other_data = users.other_data;
  audience::UserTables tables{std::move(other_data.events),
                              {},
                              std::move(other_data.attributes),
                              users.input.columns,
                              read_unknown_users(users.input, context),
                              std::nullopt};
  if (auto* frame = std::get_if<Frame>(&users.data)) tables.behaviour = std::move(*frame);
  if (auto* matrix = std::get_if<SparseMatrix>(&users.data)) tables.behaviour = std::move(*matrix);
  if (other_data.split) tables.split = make_scalar_field("split", other_data.split->column);
  return tables;
}

partition::Partitioned<audience::Audience> read_users(const std::string& name, Users users,
                                                      const audience::ModelInputs& inputs,
                                                      const Context& context) {
  const UserDataOptions& other_data = users.other_data;
  const bool has_other_data = other_data.events || other_data.attributes || other_data.split;
  const auto* audience = std::get_if<Audience>(&users.data);
  if (audience == nullptr &&
      (has_other_data || !std::holds_alternative<SparseMatrix>(users.data))) {
    return audience::read_users(make_user_tables(std::move(users), context), inputs, context);
  }
  const Dictionary unknown_users = read_unknown_users(users.input, context);
  TableReader::validate_column_map(users.input.columns, {});
  if (has_other_data) {
    throw InputError("`" + name +
                     "` is an audience, which holds its users' history and attributes. Omit "
                     "`events`, `attributes` and `split`.");
  }
  if (audience != nullptr) {
    audience::report_missing_inputs(audience->get_state().summary, inputs, context);
    return audience->get_state().partitions;
  }

  audience::Audience matrix_users;
  const audience::BehaviourRows rows =
      audience::read_behaviour_rows(std::get<SparseMatrix>(users.data), "`" + name + "`",
                                    unknown_users, matrix_users.removals, context);
  for (const std::string& line : audience::describe_removals(matrix_users.removals))
    context.show_message(line);
  matrix_users.corpus = audience::aggregate_behaviour(rows, context);
  return matrix_users;
}

audience::Corpus read_corpus(const std::string& name, Users users,
                             const audience::ModelInputs& inputs, const Context& context) {
  const auto partitions = read_users(name, std::move(users), inputs, context);
  if (partitions.partitioning.is_in_memory()) return partitions.local_value.corpus;
  throw InputError("`" + name +
                   "` is in partitions, and this function needs all users in memory. Pass fewer "
                   "users per call, without `memory_limit`.");
}

UserTable to_user_table(partition::UserTable table) {
  if (auto* rows = std::get_if<Table>(&table)) return std::move(*rows);
  return make_handle<PartitionedTable>(std::get<partition::PartitionedTable>(std::move(table)));
}

}  // namespace adsegment::api
