// Converts each return type of the API to a Result, and names the members that hosts expose.
#pragma once

#include <string>
#include <variant>

#include "adsegment/adsegment.hpp"
#include "bindings/common/result.hpp"
#include "chart/chart.hpp"
#include "common/statement.hpp"
#include "io/log_file.hpp"

namespace adsegment::bindings {

Result to_result(double value);
Result to_result(const std::string& text);
Result to_result(const Table& table);
Result to_result(const Matrix& matrix);
Result to_result(const Statements& statements);
Result to_result(const PartitionedTable& table);
Result to_result(const Audience& audience);
Result to_result(const LdaModel& model);
Result to_result(const Study& study);
Result to_result(const TargetingPlan& plan);
Result to_result(const ImpressionLog& log);
Result to_result(const CapPolicy& policy);
Result to_result(const SearchLog& log);
Result to_result(const SimulatedDisplayLog& log);
Result to_result(const io::LogFile& file);
Result to_result(const chart::Chart& chart);

template <class... Types>
Result to_result(const std::variant<Types...>& value) {
  return std::visit([](const auto& alternative) { return to_result(alternative); }, value);
}

}  // namespace adsegment::bindings
