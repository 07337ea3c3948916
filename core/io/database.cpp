#include "io/database.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "adsegment/common/error.hpp"

namespace adsegment::io {
namespace {

std::string quote_and_escape(std::string_view text, char quote_character) {
  std::string literal(1, quote_character);
  for (const char c : text) literal.append(c == quote_character ? 2 : 1, c);
  return literal + quote_character;
}

}  // namespace

Database::Database(Context context, std::string error_prefix)
    : context_(std::move(context)), error_prefix_(std::move(error_prefix)) {
  // Extensions are disabled: a path such as https://... would make DuckDB download and load one.
  execute(
      "SET autoinstall_known_extensions = false; SET autoload_known_extensions = false; "
      "SET enable_progress_bar = false; SET threads = " +
      std::to_string(context_.get_thread_count()));
  // DuckDB would rewrite a long IN list as a join, and a join does not preserve row order.
  execute("SET preserve_insertion_order = true; SET disabled_optimizers = 'in_clause'");
}

QueryResult Database::try_execute(const std::string& sql) const {
  context_.poll();
  QueryResult result;
  result.error = context_.get_sql_connection().run_query(sql, result.columns).value_or("");
  return result;
}

std::vector<Column> Database::execute(const std::string& sql) const {
  QueryResult result = try_execute(sql);
  if (!result.error.empty()) throw_read_error("its files", result.error);
  return std::move(result.columns);
}

void Database::throw_input_error(const std::string& problem) const {
  throw InputError(error_prefix_ + ": " + problem);
}

void Database::throw_read_error(const std::string& source_name, const std::string& error) const {
  const std::string line = error.substr(0, error.find('\n'));
  // R and Python prefix the same message with different error class names.
  const std::string marker = "Error: ";
  const std::size_t marker_position = line.rfind(marker);
  throw_input_error(
      source_name + " cannot be read. " +
      (marker_position == std::string::npos ? line : line.substr(marker_position + marker.size())));
}

std::string make_unique_table_name() {
  static std::atomic<Index> table_count{0};
  return "table_" + std::to_string(++table_count);
}

std::string quote_sql_string(std::string_view text) { return quote_and_escape(text, '\''); }

std::string quote_sql_identifier(std::string_view name) { return quote_and_escape(name, '"'); }

std::string format_sql_list(const Strings& strings) {
  Strings literals(strings.size());
  std::transform(strings.begin(), strings.end(), literals.begin(), quote_sql_string);
  return "[" + join_strings(literals) + "]";
}

std::string join_strings(const Strings& parts, const std::string& separator) {
  std::string result;
  for (Index i = 0; i < std::ssize(parts); ++i) result += (i > 0 ? separator : "") + parts[i];
  return result;
}

}  // namespace adsegment::io
