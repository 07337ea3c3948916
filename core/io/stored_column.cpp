#include "io/stored_column.hpp"

namespace adsegment::io {

StoredColumn StoredColumn::cast_to_text() const {
  return {database_, table_, cell_sql_ + "::VARCHAR", field_};
}

StoredColumn StoredColumn::nullify_placeholders() const {
  const std::string placeholders =
      R"(('NA', 'N/A', 'n/a', '#N/A', 'NULL', 'null', 'NaN', 'nan', '\N'))";
  return {database_, table_, build_case_when_sql(cell_sql_ + " NOT IN " + placeholders, cell_sql_),
          field_};
}

std::optional<std::string> StoredColumn::find_first_where(const std::string& condition) const {
  const Column result = database_.query_column(
      "SELECT c" + build_from_clause() + " WHERE c IS NOT NULL AND (" + condition + ") LIMIT 1");
  if (result.size() == 0) return std::nullopt;
  return std::string(result.get_text(0));
}

std::optional<std::string> StoredColumn::find_first_mismatch(const ValueFormat& format) const {
  return find_first_where("(" + format.sql + ") IS NULL");
}

std::optional<ValueFormat> StoredColumn::select_format(const ValueFormats& formats,
                                                       const std::string& hint) const {
  std::optional<ValueFormat> selected;
  for (const ValueFormat& notation : formats) {
    if (!matches_format(notation)) continue;
    if (!selected) {
      selected = notation;
    } else if (const auto cell =
                   find_first_where("(" + selected->sql + ") <> (" + notation.sql + ")")) {
      throw_invalid_cell(*cell, "is ambiguous. " + hint + ": " +
                                    format_quoted_list({selected->name, notation.name}, "or") +
                                    ".");
    }
  }
  return selected;
}

CellReader StoredColumn::make_reader(const std::string& sql) const {
  return [cells = *this, sql](const std::string& table) {
    const StoredColumn subset(cells.database_, table, cells.cell_sql_, cells.field_);
    Field field = subset.field_;
    field.column =
        subset.database_.query_column("SELECT " + sql + " AS value" + subset.build_from_clause());
    return field;
  };
}

Index StoredColumn::find_row(const std::string& cell) const {
  return database_.query_count("SELECT n FROM (SELECT row_number() OVER () - 1 AS n, c" +
                               build_from_clause() + ") WHERE c = " + quote_sql_string(cell) +
                               " LIMIT 1");
}

void StoredColumn::throw_invalid_cell(const std::string& cell, const std::string& problem) const {
  field_.throw_row_error(find_row(cell), quote_text(cell) + " " + problem);
}

void StoredColumn::throw_format_mismatch(const ValueFormats& formats,
                                         const std::string& problem) const {
  std::pair<Index, std::string> last_mismatch;
  for (const ValueFormat& notation : formats) {
    if (const auto cell = find_first_mismatch(notation)) {
      last_mismatch = std::max(last_mismatch, {find_row(*cell), *cell});
    }
  }
  throw_invalid_cell(last_mismatch.second, problem);
}

std::string build_regex_match_sql(const std::string& pattern) {
  return "regexp_full_match(c, " + quote_sql_string(pattern) + ")";
}

std::string build_case_when_sql(const std::string& condition, const std::string& value) {
  return "(CASE WHEN " + condition + " THEN " + value + " END)";
}

}  // namespace adsegment::io
