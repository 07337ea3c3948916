// Converts the arguments that several public functions share to the modules' types.
#pragma once

#include <optional>
#include <string>

#include "adsegment/audience.hpp"
#include "adsegment/user_table.hpp"
#include "audience/read_users.hpp"
#include "partition/partitioned_table.hpp"
#include "table/field.hpp"

namespace adsegment::api {

// Returns `column` with the argument `name` as its location in error messages.
Field make_argument_field(const std::string& name, Column column);
// Like make_argument_field(), but throws InputError unless `column` has exactly one row.
Field make_scalar_field(const std::string& name, Column column);

Dictionary read_unknown_users(const InputOptions& input, const Context& context);

// Converts the tables of `users`, which must not hold an Audience.
audience::UserTables make_user_tables(Users users, const Context& context);

// Reads `users`, the argument `name`, as `inputs` specifies, and reports dropped rows. Takes
// `users` by value so that an input file's buffers are freed before the caller's main computation.
partition::Partitioned<audience::Audience> read_users(const std::string& name, Users users,
                                                      const audience::ModelInputs& inputs,
                                                      const Context& context);
// Like read_users(), but throws InputError if `users` is partitioned.
audience::Corpus read_corpus(const std::string& name, Users users,
                             const audience::ModelInputs& inputs, const Context& context);

// Returns the inputs of a model that has `vocabulary` and no other features.
inline audience::ModelInputs get_model_inputs(const audience::Vocabulary& vocabulary) {
  return {vocabulary.pattern, vocabulary.sources};
}

UserTable to_user_table(partition::UserTable table);

}  // namespace adsegment::api
