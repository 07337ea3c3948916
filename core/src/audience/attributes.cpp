#include "audience/attributes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "adsegment/common/error.hpp"
#include "audience/recode.hpp"
#include "table/unknown_users.hpp"

namespace adsegment::audience {
namespace {

// One column's values. Row i has the key index `first_key` + `categories.codes[i]`, or `first_key`
// for a number.
struct AttributeColumn {
  Code first_key = 0;
  std::optional<Array<double>> numbers;
  Ids categories;
};

Field read_attribute_field(const TableReader& reader, const std::string& name) {
  const std::vector<TableReader::LazyField> fields = reader.get_extra_fields();
  Strings names;
  for (const auto& [field_name, read_field] : fields) names.push_back(field_name);
  const std::optional<Index> index = find_column_index(names, name);
  if (!index) {
    throw InputError("attributes has no column " + quote_text(name) +
                     ", which the model was fitted with. Add it, with missing values if unknown.");
  }
  Field field = fields[*index].second();
  if (field.column.type == "other") {
    field.throw_column_error("its type cannot be read. Convert it to numbers or text, or drop it.");
  }
  return field;
}

AttributeSchema infer_attribute_schema(const TableReader& reader) {
  AttributeSchema schema;
  Strings names;
  for (const auto& [name, read_field] : reader.get_extra_fields()) {
    if (std::ranges::count(names, name) > 0 || !is_valid_text(name)) {
      throw InputError("attributes: the column name " + quote_text(name) +
                       " is repeated or is not valid UTF-8. Rename the column.");
    }
    names.push_back(name);
    const Column column = read_field().column;
    const bool is_categorical = column.is_text() || column.is_categorical;
    (is_categorical ? schema.categorical_columns : schema.numeric_columns).push_back(name);
  }
  if (schema.empty()) {
    throw InputError(
        "attributes has no column besides \"user\". Add columns that describe the users, or omit "
        "`attributes`.");
  }
  return schema;
}

Array<double> read_attribute_numbers(Field field, const Context& context) {
  if (field.column.is_text()) {
    validate_rows(
        field, context, [&](Index row) { return !field.column.get_text(row).empty(); },
        [&](Index row) {
          return quote_text(field.column.get_text(row)) +
                 " is text, but the model was fitted with numbers. Convert the column to numbers.";
        });
    return std::vector(field.size(), kMissing);
  }
  // Times are read as their numbers of seconds.
  field.column.type.clear();
  const Array<double> numbers = read_numbers(field, context);
  validate_rows(
      field, context,
      [&](Index row) { return std::abs(numbers[row]) > std::numeric_limits<float>::max(); },
      [&](Index row) {
        return format_number(numbers[row]) + " is too large. Give a finite or a missing value.";
      });
  return numbers;
}

void validate_unique_users(const Field& field, const Ids& users) {
  Mask has_row(users.dictionary.size());
  for (const Index row : make_interruptible_range(field.size())) {
    const Code user = users.codes[row];
    if (user < 0 || std::exchange(has_row[user], 1) == 0) continue;
    field.throw_row_error(row, "user " + quote_text(users.dictionary.format_id(user)) +
                                   " already has a row. Give one row for each user.");
  }
}

// Returns the bounds of the numbers that share the sign, exponent and first digit of `value`.
std::pair<double, double> find_first_digit_bin(float value) {
  if (value == 0) return {0, 0};
  // The factor keeps a value such as 0.7F, which is below 0.7, in the bin that starts at 0.7.
  const double magnitude = std::abs(double{value}) * (1 + 1e-7);
  const double width = std::pow(10, std::floor(std::log10(magnitude)));
  const double lower = std::floor(magnitude / width) * width;
  return value > 0 ? std::pair(lower, lower + width) : std::pair(-lower - width, -lower);
}

}  // namespace

TableReader make_attributes_reader(Frame frame, ColumnMap columns) {
  return {"attributes", std::move(frame), {"user"}, std::move(columns)};
}

AttributeRows read_attribute_rows(const TableReader& reader,
                                  const std::optional<AttributeSchema>& schema,
                                  const Dictionary& unknown_users, Removals& removals,
                                  const Context& context) {
  const Field user_field = reader.read_required_field("user");
  Ids users = read_ids(user_field, context);
  drop_unknown_users(users, unknown_users, context);
  validate_unique_users(user_field, users);
  const Index unknown_count =
      std::ranges::count_if(users.codes, [](Code user) { return user < 0; });
  if (unknown_count > 0) record_removal(removals, {"unknown_user_attributes", unknown_count});

  AttributeRows rows{users.dictionary, {schema ? *schema : infer_attribute_schema(reader), {}}};
  Strings key_names;
  std::vector<AttributeColumn> columns;
  if (!reader.get_extra_fields().empty()) {
    for (const std::string& name : rows.attributes.schema.numeric_columns) {
      columns.push_back({static_cast<Code>(key_names.size()),
                         read_attribute_numbers(read_attribute_field(reader, name), context),
                         {}});
      key_names.push_back("#" + name);
    }
    for (const std::string& name : rows.attributes.schema.categorical_columns) {
      columns.push_back({static_cast<Code>(key_names.size()), std::nullopt,
                         read_ids(read_attribute_field(reader, name), context)});
      const Dictionary& categories = columns.back().categories.dictionary;
      for (const Index code : make_interruptible_range(categories.size())) {
        key_names.push_back("=" + name + "=" + categories.format_id(code));
      }
    }
  }
  const Ids keys = read_ids({Column(key_names), "attributes", {}}, context);
  const auto emit_values = [&](Index row, const auto& emit) {
    if (users.codes[row] < 0) return;
    for (const auto& [first_key, numbers, categories] : columns) {
      if (numbers ? is_missing((*numbers)[row]) : categories.codes[row] < 0) continue;
      emit(users.codes[row], {keys.codes[first_key + (numbers ? 0 : categories.codes[row])],
                              numbers ? static_cast<float>((*numbers)[row]) : 1});
    }
  };
  UserItems<AttributeValue>& values = rows.attributes.values;
  values.ids = keys.dictionary;
  values.by_user = compact_groups(context,
                                  group_items_mutable<AttributeValue>(
                                      context, user_field.size(), rows.users.size(), emit_values),
                                  [](Index /*user*/, std::span<AttributeValue> user_values) {
                                    std::ranges::sort(user_values, {}, &AttributeValue::key);
                                    return std::ssize(user_values);
                                  });
  drop_unused_ids(values.ids, values.by_user, &AttributeValue::key, context);
  return rows;
}

Corpus build_attribute_tokens(const Attributes& attributes, const Dictionary& users,
                              const Context& context) {
  const UserItems<AttributeValue>& values = attributes.values;
  std::map<std::pair<Code, double>, Code> name_indices;
  Strings names;
  std::vector<Code> item_names;
  for (const auto [key, value] : make_interruptible_range(values.by_user.items)) {
    const auto [lower, upper] = find_first_digit_bin(value);
    const auto [entry, is_new] = name_indices.try_emplace({key, lower}, names.size());
    item_names.push_back(entry->second);
    if (!is_new) continue;
    const std::string key_name = values.ids.format_id(key);
    std::string& name = names.emplace_back(key_name.substr(1));
    if (!is_numeric_attribute(key_name)) continue;
    name += "=" + format_number(lower, 12) + (value == 0 ? "" : " to " + format_number(upper, 12));
  }
  const Ids tokens = read_ids({Column(names), "attributes", {}}, context);
  Corpus corpus;
  corpus.users = users;
  corpus.vocabulary.tokens = tokens.dictionary;
  corpus.vocabulary.tokens.type = "text";
  const auto emit_tokens = [&](Index user, const auto& emit) {
    for (Index i = 0; i < std::ssize(values[user]); ++i) {
      emit(user, {tokens.codes[item_names[values.by_user.offsets[user] + i]], 1});
    }
  };
  corpus.documents = merge_duplicate_tokens(
      group_items<TokenCount>(context, users.size(), users.size(), emit_tokens), context);
  return corpus;
}

}  // namespace adsegment::audience
