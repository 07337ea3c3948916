#include "io/csv_file.hpp"

#include <algorithm>
#include <filesystem>
#include <tuple>
#include <utility>

#include "common/path.hpp"
#include "io/log_file.hpp"
#include "io/paths.hpp"
#include "table/reader.hpp"

namespace adsegment::io {
namespace {

constexpr Index kMaxHeaderSearchLines = 100;
constexpr Index kMaxRejects = 100'000;

std::string trim_whitespace(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

// Splits a candidate header `line` into column names. Data rows are parsed by DuckDB.
Strings split_header(std::string_view line, char delimiter) {
  Strings names(1);
  bool in_quotes = false;
  for (const char c : line) {
    if (c == '"') {
      in_quotes = !in_quotes;
    } else if (c == delimiter && !in_quotes) {
      names.emplace_back();
    } else {
      names.back() += c;
    }
  }
  std::transform(names.begin(), names.end(), names.begin(), trim_whitespace);
  return names;
}

std::shared_ptr<const std::string> convert_to_utf8(const std::string& path,
                                                   const std::string& encoding,
                                                   const Database& database) {
  if (encoding.empty()) return std::make_shared<const std::string>(path);
  const std::string copy = database.get_context().get_transcoder().copy_as_utf8(path, encoding);
  if (copy.empty()) {
    database.throw_input_error(quote_text(path) + " cannot be decoded as " + quote_text(encoding) +
                               ". Check `encoding`, and the free space for temporary files.");
  }
  return {new std::string(copy), [](const std::string* copy_path) {
            std::error_code ignored;
            std::filesystem::remove(to_path(*copy_path), ignored);
            delete copy_path;
          }};
}

std::string format_encoding_hint() {
  return format_option_hint("encoding") + R"(, such as "windows-1252" or "utf-16".)";
}

}  // namespace

CsvFile::CsvFile(std::string path, const std::string& encoding, const Strings& expected_names,
                 Database database)
    : path_(std::move(path)), database_(std::move(database)) {
  if (has_extension(path_, {".xls", ".xlsx", ".ods", ".zip", ".bz2", ".xz", ".json", ".jsonl"})) {
    database_.throw_input_error(
        quote_text(path_) + " is in a format that is not read. Give CSV, gzipped CSV or Parquet.");
  }
  utf8_path_ = convert_to_utf8(path_, encoding, database_);
  find_header(expected_names);
}

CsvFile::CsvFile(std::string path, char delimiter, Strings names, Database database)
    : path_(std::move(path)),
      utf8_path_(std::make_shared<const std::string>(path_)),
      database_(std::move(database)),
      delimiter_(delimiter),
      column_names_(std::move(names)) {}

std::string CsvFile::build_read_csv_sql(const std::string& options) const {
  return "read_csv(" + quote_sql_string(escape_glob(*utf8_path_)) +
         ", auto_detect = false, header = false, hive_partitioning = false, " + options + ")";
}

void CsvFile::find_header(const Strings& expected_names) {
  const QueryResult head = database_.try_execute(
      "SELECT line FROM " +
      build_read_csv_sql("columns = {line: 'VARCHAR'}, delim = chr(1), quote = '', escape = '', "
                         "strict_mode = false") +
      " LIMIT " + std::to_string(kMaxHeaderSearchLines));
  if (!head.error.empty()) throw_read_error(head.error);
  const Column& lines = head.columns.front();
  // If no line contains any of `expected_names`, the line with the most fields is selected, so that
  // the error message can list its names.
  std::tuple<Index, Index, Index> best_score{-1, 0, 0};
  for (Index line = 0; line < lines.size(); ++line) {
    if (lines.get_text(line).empty()) continue;
    for (const char delimiter : {',', ';', '\t', '|'}) {
      Strings names = split_header(lines.get_text(line), delimiter);
      const Index match_count = std::count_if(
          expected_names.begin(), expected_names.end(),
          [&](const auto& name) { return find_column_index(names, name).has_value(); });
      const std::tuple<Index, Index, Index> score{match_count, match_count > 0 ? -line : 0,
                                                  std::ssize(names)};
      if (score <= best_score) continue;
      best_score = score;
      rows_to_skip_ = line + 1;
      delimiter_ = delimiter;
      column_names_ = std::move(names);
    }
  }
  if (rows_to_skip_ > 1 && std::get<0>(best_score) > 0)
    rows_to_skip_ = count_rows_above_header(expected_names) + 1;
}

// Counts rows, not lines: a quoted title may span several lines, which DuckDB skips as one row.
Index CsvFile::count_rows_above_header(const Strings& expected_names) const {
  const Index column_index =
      std::find_if(column_names_.begin(), column_names_.end(),
                   [&](const std::string& name) {
                     return find_column_index(expected_names, name).has_value();
                   }) -
      column_names_.begin();
  for (Index skip_row_count = rows_to_skip_ - 1; skip_row_count >= 0; --skip_row_count) {
    const QueryResult first_row =
        database_.try_execute("SELECT trim(c" + std::to_string(column_index) + ") FROM " +
                              build_read_rows_sql(Strings(column_names_.size(), "VARCHAR"),
                                                  skip_row_count, "ignore_errors = true") +
                              " LIMIT 1");
    if (!first_row.error.empty()) throw_read_error(first_row.error);
    const Column& cell = first_row.columns.front();
    if (cell.size() == 1 && cell.get_text(0) == column_names_[column_index]) return skip_row_count;
  }
  database_.throw_input_error(quote_text(path_) +
                              " has a stray quote in or above its header. Remove it.");
}

std::string CsvFile::build_read_rows_sql(const Strings& types, Index skip_row_count,
                                         const std::string& options) const {
  Strings columns;
  for (const std::string& type : types) {
    columns.push_back("c" + std::to_string(columns.size()) + ": " + quote_sql_string(type));
  }
  return build_read_csv_sql(
      "columns = {" + join_strings(columns) + "}, delim = " + quote_sql_string({&delimiter_, 1}) +
      R"(, quote = '"', escape = '"', skip = )" + std::to_string(skip_row_count) + ", " + options);
}

std::string CsvFile::build_scan_sql(const Strings& types) const {
  return build_read_rows_sql(
      types, rows_to_skip_, "store_rejects = true, rejects_limit = " + std::to_string(kMaxRejects));
}

std::vector<Column> CsvFile::execute_scan(const std::string& sql) const {
  QueryResult result = database_.try_execute(sql);
  if (!result.error.empty()) throw_read_error(result.error);
  check_rejects();
  database_.execute("DROP TABLE reject_errors; DROP TABLE reject_scans");
  return std::move(result.columns);
}

void CsvFile::check_rejects() const {
  // If the reject table has reached kMaxRejects, a non-blank malformed line may be unrecorded.
  const auto reject = database_.execute(
      "SELECT line::DOUBLE, error_type::VARCHAR, csv_line FROM reject_errors "
      R"(WHERE NOT regexp_full_match(csv_line, '[\s,;|]*') )"
      "OR (SELECT count(*) FROM reject_errors) >= " +
      std::to_string(kMaxRejects) + " ORDER BY line, error_type LIMIT 1");
  if (reject[0].size() == 0) return;
  const std::string_view type = reject[1].get_text(0);
  const std::string expected =
      " than the " + format_count(std::ssize(column_names_), "column") + " expected. ";
  std::string problem = "cannot be read. Correct or remove the line.";
  if (type == "MISSING COLUMNS") {
    problem = "has fewer values" + expected + "Complete or remove the line.";
  } else if (type == "TOO MANY COLUMNS") {
    problem = "has more values" + expected + "Put quotes around a value that holds the separator.";
  } else if (type == "UNQUOTED VALUE") {
    problem = "has a stray quote. Put quotes around the value, and double those inside it.";
  } else if (type == "INVALID ENCODING") {
    problem = "is not UTF-8. " + format_encoding_hint();
  }
  database_.throw_input_error(
      "line " + format_number(reject[0].get_number(0)) + " of " + quote_text(path_) + ", " +
      quote_text(trim_whitespace(std::string(reject[2].get_text(0)))) + ", " + problem);
}

void CsvFile::throw_read_error(const std::string& error) const {
  const auto has_error_text = [&](const char* substring) {
    return error.find(substring) != std::string::npos;
  };
  if (has_error_text("Invalid unicode") || has_error_text("UTF-16")) {
    database_.throw_input_error(quote_text(path_) + " is not UTF-8 text. " +
                                format_encoding_hint());
  }
  if (has_error_text("invalid state")) {
    database_.throw_input_error(
        quote_text(path_) +
        " mixes line endings, or has a stray quote. Save it again with one kind of "
        "line ending, and with quotes inside values doubled.");
  }
  database_.throw_read_error(quote_text(path_), error);
}

}  // namespace adsegment::io
