#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/database.hpp"
#include "table/field.hpp"

namespace adsegment::io {

// A candidate format of a column. `sql` parses the cell `c`, and is NULL if `c` does not match.
struct ValueFormat {
  std::string name;
  std::string sql;
};
using ValueFormats = std::vector<ValueFormat>;

// Reads a column in the format that was selected from all of its cells. The argument is the SQL
// expression for the table or for a subset of its rows.
using CellReader = std::function<Field(const std::string&)>;

// A column stored in the database. One format is selected for the entire column, never per cell,
// so that 01/02/2024 and 13/02/2024 cannot be parsed with different day and month orders.
//
// Columns are fetched separately, and their rows align because DuckDB preserves the order of a
// plain scan. SQL expressions over a cell must therefore contain no join or subquery.
class StoredColumn {
 public:
  // `cell_sql` is an SQL expression over the columns of `table`. `field` supplies the location and
  // the row names for error messages.
  StoredColumn(Database database, std::string table, std::string cell_sql, Field field)
      : database_(std::move(database)),
        table_(std::move(table)),
        cell_sql_(std::move(cell_sql)),
        field_(std::move(field)) {}

  const Database& get_database() const { return database_; }
  // Returns a FROM clause whose subquery has the single column `c`.
  std::string build_from_clause() const {
    return " FROM (SELECT " + cell_sql_ + " AS c FROM " + table_ + ")";
  }
  StoredColumn cast_to_text() const;
  // Returns a copy in which placeholders such as NA and NULL are missing values.
  StoredColumn nullify_placeholders() const;

  // Returns the first non-missing cell that satisfies the SQL `condition`.
  std::optional<std::string> find_first_where(const std::string& condition) const;
  bool matches_format(const ValueFormat& format) const { return !find_first_mismatch(format); }
  // Returns the first of `formats` that matches every cell, if any. Throws InputError, including
  // `hint`, if two matching formats parse a cell differently.
  std::optional<ValueFormat> select_format(const ValueFormats& formats,
                                           const std::string& hint) const;
  CellReader make_reader(const std::string& sql) const;

  [[noreturn]] void throw_invalid_cell(const std::string& cell, const std::string& problem) const;
  // Throws InputError for the first mismatching cell of the format that matches the most leading
  // rows.
  [[noreturn]] void throw_format_mismatch(const ValueFormats& formats,
                                          const std::string& problem) const;

 private:
  std::optional<std::string> find_first_mismatch(const ValueFormat& format) const;
  Index find_row(const std::string& cell) const;

  Database database_;
  std::string table_;
  std::string cell_sql_;
  Field field_;
};

// Returns SQL that tests whether the entire cell `c` matches the regular expression `pattern`.
std::string build_regex_match_sql(const std::string& pattern);
// Returns SQL that evaluates to `value` if `condition` is true, and to NULL otherwise.
std::string build_case_when_sql(const std::string& condition, const std::string& value);

}  // namespace adsegment::io
