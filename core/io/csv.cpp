#include "io/csv.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <utility>

#include "io/csv_file.hpp"
#include "io/values.hpp"
#include "table/reader.hpp"

namespace adsegment::io {
namespace {

// Omits unnamed columns, which are row indices or result from a trailing delimiter on each line.
Strings get_named_columns(const CsvFile& file) {
  Strings names;
  std::copy_if(file.get_column_names().begin(), file.get_column_names().end(),
               std::back_inserter(names), [](const std::string& name) { return !name.empty(); });
  return names;
}

// Returns an SQL condition that is true for rows that are neither blank nor a repeated header.
std::string build_data_row_filter(const CsvFile& file) {
  Strings non_empty_tests;
  Strings non_header_tests;
  for (const std::string& name : file.get_column_names()) {
    const std::string cell = "c" + std::to_string(non_empty_tests.size());
    non_empty_tests.push_back("trim(" + cell + ") <> ''");
    if (!name.empty()) {
      non_header_tests.push_back("ltrim(" + cell + ", chr(65279)) IS DISTINCT FROM " +
                                 quote_sql_string(name));
    }
  }
  // CASE short-circuits at the first true test, which is almost always the first column's.
  const auto build_any_sql = [](const Strings& tests) {
    return "CASE WHEN " + join_strings(tests, " THEN true WHEN ") + " THEN true ELSE false END";
  };
  return build_any_sql(non_empty_tests) + " AND " + build_any_sql(non_header_tests);
}

class CsvSource : public TableSource {
 public:
  CsvSource(LogFile settings, Database database)
      : settings_(std::move(settings)), database_(std::move(database)) {}

  Strings find_header(const Strings& expected_names) override {
    files_.clear();
    column_groups_ = {};
    cached_fields_.clear();
    readers_.clear();
    for (const std::string& path : settings_.paths) {
      CsvFile file(path, settings_.encoding, expected_names, database_);
      if (!get_named_columns(file).empty()) files_.push_back(std::move(file));
    }
    if (files_.empty()) {
      database_.throw_input_error(quote_text(settings_.paths.front()) +
                                  " is empty. Export it again.");
    }
    names_ = get_named_columns(files_.front());
    for (const CsvFile& file : files_) check_columns(file);
    for (Index column_index = 0; column_index < std::ssize(names_); ++column_index) {
      column_groups_[find_column_index(expected_names, names_[column_index]) ? 0 : 1]
          .columns.push_back(column_index);
    }
    return names_;
  }

  Field read_field(Index column_index, const std::string& role,
                   const std::string& location) override {
    if (cached_fields_.contains(column_index)) return cached_fields_.at(column_index);
    ColumnGroup& group = get_column_group(column_index);
    const CellReader& reader = get_reader(column_index, role, location);
    cached_fields_[column_index] = reader(group.table);
    if (++group.read_column_count == std::ssize(group.columns))
      database_.execute("DROP TABLE " + group.table);
    return cached_fields_.at(column_index);
  }

  Column read_rows(Index column_index, const std::string& role, const std::string& location,
                   Block rows) override {
    const CellReader& reader = get_reader(column_index, role, location);
    return reader("(FROM " + get_column_group(column_index).table + " WHERE rowid >= " +
                  std::to_string(rows.begin) + " AND rowid < " + std::to_string(rows.end) + ")")
        .column;
  }

  FileRows get_file_rows() override { return file_rows_; }

 private:
  // Columns that are loaded together, as text. The group of columns without a role is loaded only
  // when one of its columns is read.
  struct ColumnGroup {
    std::vector<Index> columns;
    std::string table;
    Index read_column_count = 0;
  };

  ColumnGroup& get_column_group(Index column_index) {
    return column_groups_[std::count(column_groups_[1].columns.begin(),
                                     column_groups_[1].columns.end(), column_index)];
  }

  const CellReader& get_reader(Index column_index, const std::string& role,
                               const std::string& location) {
    if (readers_.contains(column_index)) return readers_.at(column_index);
    ColumnGroup& group = get_column_group(column_index);
    if (group.table.empty()) load_column_group(group);
    const StoredColumn cells(
        database_, group.table, "v" + std::to_string(column_index),
        {{}, location, [rows = file_rows_](Index row) { return rows.describe_row(row); }});
    return readers_[column_index] = make_cell_reader(cells, get_value_kind(role), settings_,
                                                     files_[0].get_delimiter() == ',');
  }

  void check_columns(const CsvFile& file) const {
    const Strings file_names = get_named_columns(file);
    if (std::is_permutation(file_names.begin(), file_names.end(), names_.begin(), names_.end(),
                            is_same_column_name))
      return;
    database_.throw_input_error(quote_text(file.get_path()) + " has the columns " +
                                format_quoted_list(file_names) + ", and " +
                                quote_text(files_.front().get_path()) + " has " +
                                format_quoted_list(names_) + ". Give files with the same columns.");
  }

  void load_column_group(ColumnGroup& group) {
    group.table = make_unique_table_name();
    Strings column_definitions;
    for (const Index column_index : group.columns)
      column_definitions.push_back("v" + std::to_string(column_index) + " VARCHAR");
    database_.execute("CREATE TEMP TABLE " + group.table + " (" + join_strings(column_definitions) +
                      ")");
    file_rows_ = {};
    Index total_row_count = 0;
    for (const CsvFile& file : files_) {
      Strings cells;
      for (const Index column_index : group.columns) {
        const Index file_column_index =
            find_column_index(file.get_column_names(), names_[column_index]).value_or(0);
        cells.push_back("nullif(trim(c" + std::to_string(file_column_index) + "), '')");
      }
      file.execute_scan("INSERT INTO " + group.table + " SELECT " + join_strings(cells) + " FROM " +
                        file.build_scan_sql(Strings(file.get_column_names().size(), "VARCHAR")) +
                        " WHERE " + build_data_row_filter(file));
      file_rows_.paths.push_back(file.get_path());
      file_rows_.row_counts.push_back(database_.query_count("SELECT count(*) FROM " + group.table) -
                                      total_row_count);
      total_row_count += file_rows_.row_counts.back();
    }
  }

  LogFile settings_;
  Database database_;
  std::vector<CsvFile> files_;
  Strings names_;
  std::array<ColumnGroup, 2> column_groups_;
  FileRows file_rows_;
  std::map<Index, CellReader> readers_;
  std::map<Index, Field> cached_fields_;
};

}  // namespace

std::shared_ptr<TableSource> open_csv(const LogFile& file, const Database& database) {
  return std::make_shared<CsvSource>(file, database);
}

}  // namespace adsegment::io
