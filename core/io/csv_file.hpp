#pragma once

#include <memory>
#include <string>

#include "io/database.hpp"

namespace adsegment::io {

// One delimited text file, optionally compressed.
class CsvFile {
 public:
  // Detects the header: the first of the leading lines that contains the most of `expected_names`.
  CsvFile(std::string path, const std::string& encoding, const Strings& expected_names,
          Database database);
  // Opens a file that has no header row, using `names` as the column names.
  CsvFile(std::string path, char delimiter, Strings names, Database database);

  const std::string& get_path() const { return path_; }
  char get_delimiter() const { return delimiter_; }
  // Returns the column names, or an empty list for an empty file.
  const Strings& get_column_names() const { return column_names_; }

  // Returns SQL that reads the rows below the header as columns c0, c1, ... of the SQL `types`.
  std::string build_scan_sql(const Strings& types) const;
  // Executes `sql`, which must contain the result of build_scan_sql(). Throws InputError if a
  // non-blank line is malformed.
  std::vector<Column> execute_scan(const std::string& sql) const;

 private:
  std::string build_read_csv_sql(const std::string& options) const;
  std::string build_read_rows_sql(const Strings& types, Index skip_row_count,
                                  const std::string& options) const;
  void find_header(const Strings& expected_names);
  Index count_rows_above_header(const Strings& expected_names) const;
  void check_rejects() const;
  [[noreturn]] void throw_read_error(const std::string& error) const;

  std::string path_;
  // Equal to `path_`, or the path of a temporary UTF-8 copy that is deleted with the last
  // reference.
  std::shared_ptr<const std::string> utf8_path_;
  Database database_;
  Index rows_to_skip_ = 0;
  char delimiter_ = ',';
  Strings column_names_;
};

}  // namespace adsegment::io
