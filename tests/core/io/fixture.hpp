#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "inputs.hpp"
#include "io/database.hpp"
#include "stub_calendar.hpp"
#include "temporary_directory.hpp"

namespace adsegment::io {

// Returns the first of `responses` whose key is a substring of the statement, or else no rows.
class FakeSqlConnection : public SqlConnection {
 public:
  std::optional<std::string> run_query(const std::string& sql,
                                       std::vector<Column>& columns) override {
    statements.push_back(sql);
    const auto response = std::find_if(responses.begin(), responses.end(), [&](const auto& entry) {
      return sql.find(entry.first) != std::string::npos;
    });
    columns = response != responses.end() ? response->second : std::vector<Column>(1, Texts());
    return error;
  }

  void add_response(std::string key, std::vector<Column> columns) {
    responses.emplace_back(std::move(key), std::move(columns));
  }

  std::vector<std::pair<std::string, std::vector<Column>>> responses;
  // If set, every statement fails with this message.
  std::optional<std::string> error;
  Strings statements;
};

class IoTest : public testing::Test {
 protected:
  FakeSqlConnection connection;
  StubCalendar calendar;
  Context context{1, {.calendar = &calendar, .sql_connection = &connection}};
  Database database{context, "events"};
};

}  // namespace adsegment::io
