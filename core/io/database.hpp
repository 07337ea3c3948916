#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "adsegment/common/context.hpp"
#include "adsegment/table/column.hpp"
#include "common/format.hpp"

namespace adsegment::io {

struct QueryResult {
  std::vector<Column> columns;
  // The database's error message, or empty on success.
  std::string error;
};

// The host's DuckDB connection. All statements of one API call share the connection, which is
// closed when the call returns.
class Database {
 public:
  // `error_prefix`, such as "events", starts every error message.
  Database(Context context, std::string error_prefix);

  const Context& get_context() const { return context_; }
  // Executes `sql` and returns the result columns. Throws InputError on failure.
  std::vector<Column> execute(const std::string& sql) const;
  // Like execute(), but returns a failure in the result's `error` instead of throwing.
  QueryResult try_execute(const std::string& sql) const;
  Column query_column(const std::string& sql) const { return execute(sql).front(); }
  Index query_count(const std::string& sql) const {
    return static_cast<Index>(query_column(sql).get_number(0));
  }

  [[noreturn]] void throw_input_error(const std::string& problem) const;
  // Throws InputError for `source_name`, with the first line of DuckDB's `error` message.
  [[noreturn]] void throw_read_error(const std::string& source_name,
                                     const std::string& error) const;

 private:
  Context context_;
  std::string error_prefix_;
};

// Returns a table name that is unique within the process.
std::string make_unique_table_name();

// Escaping functions. Every value from a user or a file must pass through one of them, to prevent
// SQL injection.
std::string quote_sql_string(std::string_view text);
std::string quote_sql_identifier(std::string_view name);
std::string format_sql_list(const Strings& strings);

std::string join_strings(const Strings& parts, const std::string& separator = ", ");

}  // namespace adsegment::io
