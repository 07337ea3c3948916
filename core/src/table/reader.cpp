#include "table/reader.hpp"

#include <algorithm>
#include <utility>

#include "adsegment/common/error.hpp"
#include "adsegment/common/limits.hpp"
#include "table/column_ops.hpp"

namespace adsegment::inline table {
namespace {

std::string normalize_column_name(const std::string& name) {
  std::string normalized;
  for (const char c : name) {
    if (c == ' ' || c == '_' || c == '.' || c == '-' || c == '\t') continue;
    normalized += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return normalized;
}

}  // namespace

bool is_same_column_name(const std::string& first, const std::string& second) {
  return normalize_column_name(first) == normalize_column_name(second);
}

std::optional<Index> find_column_index(const Strings& names, const std::string& name) {
  auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    found = std::find_if(names.begin(), names.end(), [&](const std::string& other) {
      return is_same_column_name(name, other);
    });
  }
  return found == names.end() ? std::nullopt : std::optional<Index>(found - names.begin());
}

TableReader::TableReader(std::string table_name, Frame frame, Strings roles, ColumnMap columns)
    : table_name_(std::move(table_name)),
      frame_(std::move(frame)),
      roles_(std::move(roles)),
      column_map_(std::move(columns)) {
  if (!frame_.source) return;
  Strings expected_names = roles_;
  for (const auto& [role, name] : column_map_) expected_names.push_back(name);
  frame_.names = frame_.source->find_header(expected_names);
}

std::optional<Index> TableReader::find_named_column(const std::string& name) const {
  for (const bool is_exact_match : {true, false}) {
    std::optional<Index> found;
    for (Index i = 0; i < std::ssize(frame_.names); ++i) {
      const std::string& candidate = frame_.names[i];
      if (is_exact_match ? candidate != name : !is_same_column_name(candidate, name)) continue;
      if (found) {
        throw InputError(table_name_ + ": the columns " + quote_text(frame_.names[*found]) +
                         " and " + quote_text(candidate) + " could both be " + quote_text(name) +
                         ". Rename one.");
      }
      found = i;
    }
    if (found) return found;
  }
  return std::nullopt;
}

std::optional<Index> TableReader::find_mapped_column(const std::string& role) const {
  auto entry = column_map_.find(table_name_ + "." + role);
  if (entry == column_map_.end()) entry = column_map_.find(role);
  return entry == column_map_.end() ? std::nullopt : find_named_column(entry->second);
}

std::optional<Index> TableReader::find_role_column(const std::string& role) const {
  if (const auto mapped = find_mapped_column(role)) return mapped;
  const auto found = find_named_column(role);
  // A column that `columns` maps to another role loses the role implied by its name.
  const bool has_other_role =
      std::any_of(roles_.begin(), roles_.end(),
                  [&](const std::string& other) { return find_mapped_column(other) == found; });
  return has_other_role ? std::nullopt : found;
}

std::string TableReader::describe_columns() const {
  if (frame_.names.empty()) return table_name_ + " has no columns.";
  return "The columns of " + table_name_ + " are " + format_quoted_list(frame_.names) + ".";
}

std::optional<Field> TableReader::read_optional_field(const std::string& role) const {
  const auto column_index = find_role_column(role);
  if (!column_index) return std::nullopt;
  Field field = read_field(*column_index, role);
  if (field.column.type == "other") {
    field.throw_column_error("its type cannot be read. Convert it to numbers, text or times.");
  }
  return field;
}

std::vector<TableReader::LazyField> TableReader::get_extra_fields() const {
  std::vector<bool> has_role(frame_.names.size());
  for (const std::string& role : roles_) {
    if (const auto column_index = find_role_column(role)) has_role[*column_index] = true;
  }
  std::vector<LazyField> extra_fields;
  for (Index column_index = 0; column_index < std::ssize(has_role); ++column_index) {
    if (!has_role[column_index])
      extra_fields.emplace_back(frame_.names[column_index],
                                [this, column_index] { return read_field(column_index, ""); });
  }
  return extra_fields;
}

std::string TableReader::get_column_role(Index column_index) const {
  const auto matches_column = [&](const std::string& role) {
    return find_role_column(role) == column_index;
  };
  const auto found = std::find_if(roles_.begin(), roles_.end(), matches_column);
  return found == roles_.end() ? "" : *found;
}

Column TableReader::read_rows(Index column_index, Block rows) const {
  if (frame_.source)
    return frame_.source->read_rows(column_index, get_column_role(column_index),
                                    format_column_location(column_index), rows);
  if (!column_cache_.contains(column_index))
    column_cache_[column_index] = read_field(column_index, "").column;
  return take_rows(column_cache_[column_index], rows);
}

FileRows TableReader::get_file_rows() const {
  return frame_.source ? frame_.source->get_file_rows() : FileRows{{}, {row_count_.value_or(0)}};
}

std::string TableReader::format_column_location(Index column_index) const {
  return table_name_ + ", column " + quote_text(frame_.names[column_index]);
}

Field TableReader::read_field(Index column_index, const std::string& role) const {
  const std::string location = format_column_location(column_index);
  Field field = frame_.source ? frame_.source->read_field(column_index, role, location)
                              : Field{frame_.fetch_column(column_index), location, {}};
  if (field.column.type == "other") return field;
  if (field.size() > kMaxRows) {
    field.throw_column_error("it has " + format_count(field.size(), "row") +
                             ", above the limit of " + format_integer(kMaxRows) +
                             ". Use a sample of the users.");
  }
  if (row_count_ && *row_count_ != field.size()) {
    field.throw_column_error(
        "its length differs from the other columns'. Give one value for each row.");
  }
  row_count_ = field.size();
  return field;
}

Field TableReader::read_required_field(const std::string& role) const {
  if (auto field = read_optional_field(role)) return *std::move(field);
  throw InputError(table_name_ + " has no column " + quote_text(role) + ". " + describe_columns() +
                   " Rename one, or say in `columns` which one is " + quote_text(role) + ".");
}

void TableReader::validate_column_map(const ColumnMap& columns,
                                      const std::vector<const TableReader*>& readers) {
  for (const auto& [key, name] : columns) {
    Strings roles;
    std::string column_descriptions;
    bool is_used = false;
    for (const TableReader* reader : readers) {
      for (const std::string& role : reader->roles_) {
        if (std::find(roles.begin(), roles.end(), role) == roles.end()) roles.push_back(role);
        if (key != role && key != reader->table_name_ + "." + role) continue;
        column_descriptions += " " + reader->describe_columns();
        is_used = is_used || reader->find_named_column(name).has_value();
      }
    }
    if (is_used) continue;
    if (roles.empty())
      throw InputError("`columns` applies to data frames and files only. Omit `columns`.");
    if (column_descriptions.empty()) {
      throw InputError("`columns` names the unknown role " + quote_text(key) + ". Use " +
                       format_quoted_list(roles, "or") + ".");
    }
    throw InputError("`columns` says that " + quote_text(key) + " is " + quote_text(name) +
                     ", but there is no such column." + column_descriptions);
  }
}

}  // namespace adsegment::inline table
