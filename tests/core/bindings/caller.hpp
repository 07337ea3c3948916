// Calls the public API functions in the same way as a language binding.
#pragma once

#include <algorithm>
#include <map>
#include <numeric>
#include <string>

#include "bindings/common/call.hpp"
#include "stub_host.hpp"

namespace adsegment::bindings {

// An Argument that is implicitly constructed from the value a user would pass.
struct Value {
  Value(double number) : argument(Column(Numbers{number})) {}
  Value(int number) : Value(static_cast<double>(number)) {}
  Value(bool flag) : Value(flag ? 1 : 0) { std::get<Column>(argument).type = "bool"; }
  Value(const char* text) : Value(std::string(text)) {}
  Value(const std::string& text) : argument(Column(Strings{text})) {}
  Value(const Strings& texts) : argument(Column(texts)) {}
  Value(const Numbers& numbers) : argument(Column(numbers)) {}
  Value(const Column& column) : argument(column) {}
  Value(const Table& table) : argument(Frame(table)) {}
  Value(const SparseMatrix& matrix) : argument(matrix) {}
  Value(const Object& object) : argument(object.state) {}

  Argument argument;
};
using Values = std::map<std::string, Value>;

// Returns `values` with the prices that the cap functions require for a simulated log.
inline Values add_prices(Values values) {
  values.insert({{"cpm", 1}, {"click_value", 0.4}});
  return values;
}

inline Table get_member_table(const Object& object, const std::string& name) {
  const auto has_name = [&](const auto& member) { return member.first == name; };
  return std::get<Table>(
      std::find_if(object.members.begin(), object.members.end(), has_name)->second);
}

// A host that calls API functions and records their results. Its learners predict the mean target.
class ApiCaller : public StubHost, public Learners {
 public:
  explicit ApiCaller(int thread_count) : thread_count_(thread_count) {}

  Result call_function(const std::string& function, Values values) {
    values.emplace("threads", thread_count_);
    Arguments arguments;
    for (const auto& [name, value] : values) arguments.set(name, value.argument);
    Services services = make_services(*this);
    services.cluster = cluster;
    results.emplace_back(function, call(function, arguments, services));
    return results.back().second;
  }
  Object call_for_object(const std::string& function, const Values& values) {
    return std::get<Object>(call_function(function, values));
  }
  Table call_for_table(const std::string& function, const Values& values) {
    return std::get<Table>(call_function(function, values));
  }

  void fit(const std::string& stage, const std::string& /*learner*/, const Table& /*x*/,
           const Column& y, int /*seed*/) override {
    const Numbers targets = to_numbers(y);
    means_[stage] =
        std::accumulate(targets.begin(), targets.end(), 0.0) / static_cast<double>(y.size());
  }
  Column predict(const std::string& stage, const Table& x) override {
    return Numbers(x.get_row_count(), means_.at(stage));
  }

  Cluster* cluster = nullptr;
  // The function name and result of each call, in call order.
  std::vector<std::pair<std::string, Result>> results;

 private:
  int thread_count_;
  std::map<std::string, double> means_;
};

}  // namespace adsegment::bindings
