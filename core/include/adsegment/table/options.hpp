#pragma once

#include <chrono>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "adsegment/common/options.hpp"
#include "adsegment/table/column.hpp"

namespace adsegment::inline table {

// Maps a role ("user", or "events.user" for one table) to a column name.
using ColumnMap = std::map<std::string, std::string>;

// How a function reads its tables of users.
struct InputOptions {
  // The columns whose names differ from their roles.
  ColumnMap columns = {};
  // The ids that an ad server logs for unidentified users, whose rows are dropped and counted.
  Column unknown_users =
      Strings{"0", "-1", "00000000-0000-0000-0000-000000000000", std::string(32, '0')};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("columns", self.columns);
    visit("unknown_users", self.unknown_users);
  }
};

// A time that is compared with the column "time" of an input table.
struct TimePoint {
  // For a column of plain numbers.
  TimePoint(double number) : column(std::vector{number}) {}
  // For a column of timestamps.
  TimePoint(std::chrono::sys_seconds time)
      : TimePoint(static_cast<double>(time.time_since_epoch().count())) {
    column.type = "time";
  }
  // `value` must have one row. ISO 8601 text requires a Calendar service.
  explicit TimePoint(Column value) : column(std::move(value)) {}

  Column column;
};

}  // namespace adsegment::inline table
