#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "capping/log/impression_rows.hpp"
#include "inputs.hpp"

namespace adsegment::capping {

class LogTest : public CoreTest {
 protected:
  LogTest() { options.unknown_users = read_default_unknown_users(); }

  // Reads `columns` as impressions. An omitted required column is constant: user 1, campaign 1,
  // time 0 or not clicked.
  ImpressionLog read_columns(const Table::Columns& columns) const {
    std::map<std::string, Column> by_name(columns.begin(), columns.end());
    const Index row_count = columns.front().second.size();
    for (const char* name : {"user", "campaign"}) by_name.emplace(name, Numbers(row_count, 1));
    for (const char* name : {"time", "clicked"}) by_name.emplace(name, Numbers(row_count, 0));
    return read_log(make_frame({by_name.begin(), by_name.end()}), options, context);
  }

  LogOptions options;
};

using Outcomes = std::vector<std::uint8_t>;

inline Strings format_feature(const ImpressionLog& log, const std::string& name) {
  return to_strings(log.get_feature(name).to_column());
}

}  // namespace adsegment::capping
