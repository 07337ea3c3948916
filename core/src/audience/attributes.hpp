// The attributes table: one row per user, with any columns that describe the user.
#pragma once

#include <optional>
#include <tuple>

#include "audience/corpus.hpp"
#include "audience/removals.hpp"
#include "audience/user_items.hpp"
#include "table/ids.hpp"
#include "table/reader.hpp"

namespace adsegment::audience {

// A number has the key "#COLUMN". A category has the key "=COLUMN=VALUE" and the value 1.
struct AttributeValue {
  Code key;
  float value;

  static constexpr std::tuple kStoredMembers{&AttributeValue::key, &AttributeValue::value};
};

inline bool is_numeric_attribute(std::string_view key) { return key.starts_with('#'); }

struct Attributes {
  AttributeSchema schema;
  // Each user's non-missing values, sorted by key code.
  UserItems<AttributeValue> values;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("schema", self.schema);
    visit("values", self.values);
  }
};

// An attributes table after validation. `attributes` is indexed by the codes of `users`.
struct AttributeRows {
  Dictionary users;
  Attributes attributes;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("users", self.users);
    visit("attributes", self.attributes);
  }
};

TableReader make_attributes_reader(Frame frame, ColumnMap columns);

// Reads the columns of `schema`, or all columns if it is unset. A table with only the column
// "user" satisfies any `schema`. Throws InputError if a user has two rows. Drops the rows of
// `unknown_users` and records them in `removals`.
AttributeRows read_attribute_rows(const TableReader& reader,
                                  const std::optional<AttributeSchema>& schema,
                                  const Dictionary& unknown_users, Removals& removals,
                                  const Context& context);

// Returns the tokens "COLUMN=VALUE" of `users`. A number is binned by its first significant digit,
// as in "age=30 to 40", so that its token does not depend on other users.
Corpus build_attribute_tokens(const Attributes& attributes, const Dictionary& users,
                              const Context& context);

}  // namespace adsegment::audience
