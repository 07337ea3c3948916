// Runs cap comparison and cross-validation on a fake cluster that stores serialized datasets in a
// map. The partition count exceeds the fan-in of one reduction step.
#include <map>

#include "bindings/caller.hpp"
#include "support.hpp"
#include "table/column_ops.hpp"

namespace adsegment::bindings {
namespace {

class FakeCluster : public ApiCaller, public Cluster {
 public:
  static constexpr int kPartitionCount = 35;

  FakeCluster() : ApiCaller(2) { cluster = this; }
  ~FakeCluster() override { results.clear(); }

  // Stores `table` on the cluster under `name`, and returns the arguments that refer to the table.
  Values register_table(const std::string& name, const Table& table) {
    tables_[name] = table;
    Table empty_table;
    for (const auto& [column, values] : table.get_columns())
      empty_table.add_column(column, take_rows(values, Block{0, 0}));
    return {{name, empty_table}, {name + ".partitions", kPartitionCount}};
  }

  Resource map_records(const std::string& task, const Names& inputs) override {
    return shuffle_records(task, inputs, std::ssize(datasets.at(inputs[0])));
  }
  Resource shuffle_records(const std::string& task, const Names& inputs,
                           Index partition_count) override {
    return run_tasks(task, make_partition_arguments(inputs), partition_count);
  }
  Strings collect_records(const std::string& task, const Names& inputs) override {
    const Resource dataset = map_records(task, inputs);
    Strings records;
    for (const Strings& partition : datasets.at(dataset.name))
      records.insert(records.end(), partition.begin(), partition.end());
    return records;
  }
  Resource partition_table(const std::string& task, const std::string& table_name,
                           const std::vector<Index>& column_indices,
                           Index partition_count) override {
    return run_tasks(task, make_chunk_arguments(tables_.at(table_name), column_indices),
                     partition_count);
  }

  using Partitions = std::vector<Strings>;
  std::map<std::string, Partitions> datasets;

  std::vector<Values> make_partition_arguments(const Strings& inputs) const {
    std::vector<Values> task_arguments;
    for (int partition = 0; partition < std::ssize(datasets.at(inputs[0])); ++partition) {
      Values& values = task_arguments.emplace_back(Values{{"partition", partition}});
      for (Index i = 0; i < std::ssize(inputs); ++i) {
        values.emplace("input." + std::to_string(i), datasets.at(inputs[i])[partition]);
      }
    }
    return task_arguments;
  }

 private:
  Resource run_tasks(const std::string& task, const std::vector<Values>& task_arguments,
                     Index partition_count) {
    const std::string name = std::to_string(++dataset_count_);
    Partitions& partitions = datasets[name] = Partitions(partition_count);
    for (Values values : task_arguments) {
      values.emplace("task", task);
      const Table emitted = ApiCaller(1).call_for_table("run_task", values);
      for (Index i = 0; i < emitted.get_row_count(); ++i) {
        partitions.at(static_cast<Index>(emitted["partition"].get_number(i)))
            .emplace_back(emitted["record"].get_text(i));
      }
    }
    return {name, {this, [name](FakeCluster* owner) { owner->datasets.erase(name); }}};
  }

  static std::vector<Values> make_chunk_arguments(const Table& table,
                                                  const std::vector<Index>& column_indices) {
    std::vector<Values> task_arguments;
    for (const Block rows : make_even_blocks(table.get_row_count(), 5'000)) {
      Table chunk;
      for (const Index index : column_indices) {
        chunk.add_column(std::to_string(index), take_rows(table.get_columns()[index].second, rows));
      }
      task_arguments.push_back({{"partition", 0}, {"rows", chunk}});
    }
    return task_arguments;
  }

  std::map<std::string, Table> tables_;
  Index dataset_count_ = 0;
};

void expect_columns_near(const Table& actual, const Table& expected, const Strings& names) {
  ASSERT_EQ(actual.get_row_count(), expected.get_row_count());
  for (const std::string& name : names) {
    for (Index row = 0; row < actual.get_row_count(); ++row) {
      EXPECT_NEAR(actual[name].get_number(row), expected[name].get_number(row), 1e-5) << name;
    }
  }
}

TEST(Cluster, CapsMatchInMemoryResultAndUnusedDatasetsAreFreed) {
  FakeCluster cluster;
  const Table impressions = get_member_table(
      cluster.call_for_object("simulate_display_log", {{"users", 500}}), "impressions");
  const Object log = cluster.call_for_object("as_impression_log",
                                             cluster.register_table("impressions", impressions));
  const auto run_comparison = [&](const Object& impression_log) {
    return cluster.call_for_table("compare_caps", add_prices({{"log", impression_log}}));
  };
  expect_columns_near(
      run_comparison(log),
      run_comparison(cluster.call_for_object("as_impression_log", {{"impressions", impressions}})),
      {"impressions", "clicks", "profit", "lower"});
  ASSERT_EQ(cluster.datasets.size(), 1);

  const Object examples = cluster.call_for_object("cap_examples", {{"log", log}});
  Index row_count = 0;
  for (Values values : cluster.make_partition_arguments({cluster.datasets.begin()->first})) {
    values.emplace("table", examples);
    row_count += cluster.call_for_table("compute_partition", values).get_row_count();
  }
  const Object in_memory_log =
      cluster.call_for_object("as_impression_log", {{"impressions", impressions}});
  EXPECT_EQ(row_count,
            cluster.call_for_table("cap_examples", {{"log", in_memory_log}}).get_row_count());
}

TEST(Cluster, StudyMatchesInMemoryResult) {
  FakeCluster cluster;
  const Object log = cluster.call_for_object("simulate_search_log",
                                             {{"users", 400}, {"interests", 4}, {"ads", 20}});
  const Table events = get_member_table(log, "events");
  const Table behaviour = get_member_table(log, "behaviour");
  const auto compute_gains = [&](const Values& tables) {
    const Values options{{"audience", cluster.call_for_object("as_audience", tables)},
                         {"k", 4},
                         {"folds", 2},
                         {"iterations", 4}};
    return get_member_table(cluster.call_for_object("cross_validate", options), "gains");
  };
  Values cluster_tables = cluster.register_table("events", events);
  cluster_tables.merge(cluster.register_table("behaviour", behaviour));
  expect_columns_near(compute_gains(cluster_tables),
                      compute_gains({{"events", events}, {"behaviour", behaviour}}),
                      {"lift", "lower", "recall"});
}

}  // namespace
}  // namespace adsegment::bindings
