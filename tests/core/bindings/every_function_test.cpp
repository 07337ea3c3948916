// Exercises the entire core through the API entry point, on data large enough that every step runs
// on several threads. These tests provide the coverage for the sanitizers and the data race check.
#include <array>
#include <set>

#include "bindings/workflows.hpp"
#include "common/hash.hpp"
#include "support.hpp"

namespace adsegment::bindings {
namespace {

// A visitor that hashes every byte of a Result.
struct ResultHasher {
  template <class T>
  void operator()(const Array<T>& values) {
    const Array<char> bytes = values.template reinterpret<char>();
    hash = combine_hash(hash, hash_bytes({bytes.data(), static_cast<std::size_t>(bytes.size())}));
  }
  void operator()(const Texts& texts) { (*this)(texts.items); }
  void operator()(std::monostate /*empty*/) {}
  void operator()(const Column& column) {
    std::visit(*this, column.values);
    if (column.codes) (*this)(*column.codes);
  }
  void operator()(const Scalar& scalar) { (*this)(scalar.column); }
  void operator()(const Matrix& matrix) { (*this)(matrix.values); }
  void operator()(const Table& table) {
    for (const auto& [name, column] : table.get_columns()) (*this)(column);
  }
  void operator()(const Object& object) {
    for (const auto& [key, bytes] : object.state.arrays) (*this)(bytes);
    for (const auto& [name, member] : object.members) std::visit(*this, member);
  }

  std::uint64_t hash = 0;
};

Strings compute_result_hashes(Workflow workflow, int thread_count) {
  ApiCaller caller(thread_count);
  workflow(caller, 10'000);
  Strings lines;
  for (const auto& [function, result] : caller.results) {
    ResultHasher hasher;
    std::visit(hasher, result);
    lines.push_back(function + " " + std::to_string(hasher.hash));
  }
  return lines;
}

Strings get_workflow_names() {
  Strings names;
  for (const auto& [name, workflow] : get_workflows()) names.push_back(name);
  return names;
}

using EveryFunction = testing::TestWithParam<std::string>;

TEST_P(EveryFunction, ResultsAreIdenticalOnOneAndThreeThreads) {
  const Workflow workflow = get_workflows().at(GetParam());
  EXPECT_EQ(compute_result_hashes(workflow, 1), compute_result_hashes(workflow, 3));
}

INSTANTIATE_TEST_SUITE_P(Workflows, EveryFunction, testing::ValuesIn(get_workflow_names()),
                         [](const auto& test) { return test.param; });

TEST(Workflows, CoverEveryApiFunction) {
  ApiCaller caller(1);
  for (const auto& [name, workflow] : get_workflows()) workflow(caller, 600);
  // read_kdd2012 requires DuckDB, so the Python tests provide its sanitizer coverage.
  // api/user_table_test.cpp covers read_partition.
  std::set<std::string> called_functions{"read_kdd2012", "read_partition"};
  // cluster_test.cpp covers run_task and compute_partition.
  called_functions.insert({"run_task", "compute_partition"});
  for (const auto& [function, result] : caller.results) called_functions.insert(function);
  for (const std::string& name : get_function_names())
    EXPECT_EQ(called_functions.count(name), 1) << name;
}

// LeakSanitizer reports leaks at process exit. Without LeakSanitizer, this test checks only that
// repeated fits give identical results.
TEST(Fits, RepeatedFitsAreDeterministic) {
  const Table rows = get_member_table(
      ApiCaller(1).call_for_object("simulate_search_log", {{"users", 10}, {"interests", 3}}),
      "behaviour");
  std::set<std::uint64_t> distinct_hashes;
  for (int fit = 0; fit < 1'000; ++fit) {
    const char* method = std::array{"gibbs", "online", "variational"}[fit % 3];
    ResultHasher hasher;
    hasher(ApiCaller(2).call_for_object(
        "fit_lda", {{"x", rows}, {"k", 3}, {"method", method}, {"iterations", 1}}));
    distinct_hashes.insert(hasher.hash);
  }
  EXPECT_EQ(distinct_hashes.size(), 3);
}

}  // namespace
}  // namespace adsegment::bindings
