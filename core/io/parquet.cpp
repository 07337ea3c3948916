#include "io/parquet.hpp"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <string_view>
#include <utility>

#include "io/dates.hpp"
#include "io/paths.hpp"
#include "io/values.hpp"

namespace adsegment::io {
namespace {

bool is_one_of(std::string_view type, std::initializer_list<std::string_view> types) {
  return std::find(types.begin(), types.end(), type) != types.end();
}

// `type` is the DuckDB type name of `cells`.
CellReader make_typed_reader(const StoredColumn& cells, const std::string& type, ValueKind kind,
                             const LogFile& file) {
  if (type == "TIMESTAMP WITH TIME ZONE") return make_timestamp_reader(cells, "c", "false", "");
  if (type == "DATE" || type.starts_with("TIMESTAMP")) {
    return make_timestamp_reader(cells, "c::TIMESTAMP", "true", file.tz);
  }
  if (kind != ValueKind::kTime) {
    if (is_one_of(type, {"BOOLEAN", "INTEGER", "BIGINT", "DOUBLE"})) return cells.make_reader("c");
    if (is_one_of(type, {"TINYINT", "SMALLINT", "UTINYINT", "USMALLINT"}))
      return cells.make_reader("c::INTEGER");
    if (type == "UINTEGER") return cells.make_reader("c::BIGINT");
    if (type == "FLOAT") return cells.make_reader("c::DOUBLE");
    const bool is_categorical =
        kind == ValueKind::kId || kind == ValueKind::kLabel || kind == ValueKind::kFeature;
    if (type == "VARCHAR" && is_categorical) return cells.make_reader("c");
  }
  return make_cell_reader(cells.cast_to_text(), kind, file, true);
}

class ParquetSource : public TableSource {
 public:
  ParquetSource(LogFile settings, Database database)
      : settings_(std::move(settings)), database_(std::move(database)) {
    settings_.decimal.clear();
    // Each chunk of each column is a separate query. The cache avoids parsing the footer every
    // time.
    database_.execute("SET parquet_metadata_cache = true");
  }

  Strings find_header(const Strings& /*expected_names*/) override {
    Strings patterns(settings_.paths.size());
    std::transform(settings_.paths.begin(), settings_.paths.end(), patterns.begin(), escape_glob);
    check_columns(format_sql_list(patterns));
    const Column counts = database_.query_column(
        "SELECT num_rows FROM parquet_file_metadata(" + format_sql_list(patterns) +
        ") ORDER BY list_position(" + format_sql_list(settings_.paths) + ", file_name)");
    std::vector<Index> row_counts(counts.size());
    for (Index i = 0; i < counts.size(); ++i)
      row_counts[i] = static_cast<Index>(counts.get_number(i));
    file_rows_ = {
        settings_.paths, row_counts,
        database_.query_count("SELECT greatest(max(row_group_num_rows), 1) FROM parquet_metadata(" +
                              quote_sql_string(patterns.front()) + ")")};

    // union_by_name widens types that differ between files; the default would round their values.
    table_ = build_scan_sql(format_sql_list(patterns));
    const auto schema =
        database_.execute("SELECT column_name, column_type FROM (DESCRIBE FROM " + table_ + ")");
    names_.clear();
    types_.clear();
    readers_.clear();
    for (Index column_index = 0; column_index < schema[0].size(); ++column_index) {
      names_.emplace_back(schema[0].get_text(column_index));
      types_.emplace_back(schema[1].get_text(column_index));
    }
    return names_;
  }

  Field read_field(Index column_index, const std::string& role,
                   const std::string& location) override {
    return get_reader(column_index, role, location)(table_);
  }

  // Opens only the file that contains `rows`.
  Column read_rows(Index column_index, const std::string& role, const std::string& location,
                   Block rows) override {
    const auto [file_index, file_rows] = file_rows_.locate_chunk(rows);
    Strings cells(column_index, "NULL");
    cells.push_back(quote_sql_identifier(names_[column_index]) + "::" + types_[column_index]);
    const std::string subset_sql =
        "(SELECT " + join_strings(cells) + " FROM " +
        build_scan_sql(quote_sql_string(escape_glob(settings_.paths[file_index]))) +
        " WHERE file_row_number >= " + std::to_string(file_rows.begin) + " AND file_row_number < " +
        std::to_string(file_rows.end) + ")";
    return get_reader(column_index, role, location)(subset_sql).column;
  }

  FileRows get_file_rows() override { return file_rows_; }

 private:
  static std::string build_scan_sql(const std::string& files) {
    return "read_parquet(" + files + ", union_by_name = true, hive_types_autocast = false)";
  }

  const CellReader& get_reader(Index column_index, const std::string& role,
                               const std::string& location) {
    if (readers_.contains(column_index)) return readers_.at(column_index);
    Field field{{}, location, [rows = file_rows_](Index row) { return rows.describe_row(row); }};
    const std::string& type = types_[column_index];
    if (type.back() == ']' ||
        is_one_of(type.substr(0, type.find('(')), {"STRUCT", "MAP", "BLOB"})) {
      field.column.type = "other";
      return readers_[column_index] = [field](const std::string& /*table*/) { return field; };
    }
    const StoredColumn cells(database_, table_, "(#" + std::to_string(column_index + 1) + ")",
                             field);
    return readers_[column_index] = make_typed_reader(cells, type, get_value_kind(role), settings_);
  }

  // Throws InputError if the columns of `files` differ. Otherwise a column that is absent from one
  // file would be read as missing values.
  void check_columns(const std::string& files) const {
    const Column schema_files = database_.query_column(
        "SELECT min(file_name) AS file FROM (SELECT file_name, list_sort(list(lower(name))[2:]) AS "
        "names FROM parquet_schema(" +
        files + ") GROUP BY file_name) GROUP BY names ORDER BY file");
    if (schema_files.size() < 2) return;
    database_.throw_input_error(quote_text(schema_files.get_text(0)) + " and " +
                                quote_text(schema_files.get_text(1)) +
                                " have different columns. Give files with the same columns.");
  }

  LogFile settings_;
  Database database_;
  std::string table_;
  Strings names_;
  Strings types_;
  FileRows file_rows_;
  std::map<Index, CellReader> readers_;
};

}  // namespace

std::shared_ptr<TableSource> open_parquet(const LogFile& file, const Database& database) {
  return std::make_shared<ParquetSource>(file, database);
}

}  // namespace adsegment::io
