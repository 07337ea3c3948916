#pragma once

#include <map>
#include <optional>
#include <string>

#include "adsegment/table/options.hpp"
#include "adsegment/table/table.hpp"
#include "common/format.hpp"
#include "table/field.hpp"
#include "table/table_source.hpp"

namespace adsegment::inline table {

// Returns whether `first` and `second` are equal ignoring case, spaces, tabs, "_", "." and "-".
bool is_same_column_name(const std::string& first, const std::string& second);
// Returns the index of `name` in `names`, or else of the first is_same_column_name() match.
std::optional<Index> find_column_index(const Strings& names, const std::string& name);

// Finds a table's columns by role. Names are compared with is_same_column_name().
class TableReader {
 public:
  TableReader(std::string table_name, Frame frame, Strings roles, ColumnMap columns = {});

  const std::string& get_table_name() const { return table_name_; }
  bool has_column(const std::string& role) const { return find_role_column(role).has_value(); }
  // Returns whether the `columns` argument maps `role` to an existing column.
  bool is_mapped(const std::string& role) const { return find_mapped_column(role).has_value(); }
  Field read_required_field(const std::string& role) const;
  std::optional<Field> read_optional_field(const std::string& role) const;
  // The name of a column that has no role, and a function that converts the column on demand.
  using LazyField = std::pair<std::string, std::function<Field()>>;
  std::vector<LazyField> get_extra_fields() const;

  // The following members provide unvalidated, chunked access for hash-partitioning the table.
  const Frame& get_frame() const { return frame_; }
  const Strings& get_column_names() const { return frame_.names; }
  // Returns the role of the column at `column_index`, or an empty string if it has none.
  std::string get_column_role(Index column_index) const;
  // Returns `rows` of the column at `column_index`. See TableSource::read_rows().
  Column read_rows(Index column_index, Block rows) const;
  FileRows get_file_rows() const;

  // Throws InputError for an entry of `columns` that none of `readers` uses. A misspelt name would
  // otherwise silently disable an optional column.
  static void validate_column_map(const ColumnMap& columns,
                                  const std::vector<const TableReader*>& readers);

 private:
  std::optional<Index> find_role_column(const std::string& role) const;
  std::optional<Index> find_mapped_column(const std::string& role) const;
  std::optional<Index> find_named_column(const std::string& name) const;
  Field read_field(Index column_index, const std::string& role) const;
  std::string format_column_location(Index column_index) const;
  std::string describe_columns() const;

  std::string table_name_;
  Frame frame_;
  Strings roles_;
  ColumnMap column_map_;
  mutable std::optional<Index> row_count_;
  mutable std::map<Index, Column> column_cache_;
};

}  // namespace adsegment::inline table
