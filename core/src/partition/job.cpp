#include "partition/job.hpp"

#include <map>

#include "adsegment/common/error.hpp"
#include "common/buffer.hpp"
#include "partition/disk.hpp"
#include "serialization/archive_file.hpp"

namespace adsegment::partition {
namespace {

std::multimap<std::string, StepFunction>& get_step_registry() {
  static std::multimap<std::string, StepFunction> steps;
  return steps;
}

Strings get_dataset_names(const std::vector<Dataset>& datasets) {
  Strings names;
  for (const Dataset& dataset : datasets) names.push_back(dataset.name);
  return names;
}

// Calls `operation(cluster, task_bytes)` and records the job as complete.
template <class Operation>
auto run_on_cluster(const Job& job, const Context& context, const Operation& operation) {
  auto result = operation(context.get_cluster(), serialization::to_bytes(job.task));
  context.advance_progress(1);
  return result;
}

void run_all_partitions(const Job& job, const Emit& emit, const Context& context) {
  for (Index partition = 0; partition < job.partitioning.partition_count; ++partition) {
    job.run_partition(partition, emit, context.make_subcontext(0));
    context.advance_progress(1 / static_cast<double>(job.partitioning.partition_count));
  }
  release_freed_memory();
}

}  // namespace

void Job::run_partition(Index partition, const Emit& emit, const Context& context) const {
  std::vector<Records> records;
  records.reserve(inputs.size());
  for (const Dataset& dataset : inputs)
    records.push_back(disk::read_records(dataset, partition, context));
  run_task(task, partition, std::move(records), emit, context);
}

Dataset Job::map_records(const Context& context) const {
  if (partitioning.backend == Partitioning::Backend::kDisk)
    return shuffle_records(partitioning.partition_count, context);
  return run_on_cluster(*this, context, [&](Cluster& cluster, const std::string& task_bytes) {
    return cluster.map_records(task_bytes, get_dataset_names(inputs));
  });
}

Dataset Job::shuffle_records(Index partition_count, const Context& context) const {
  if (partitioning.backend == Partitioning::Backend::kCluster) {
    return run_on_cluster(*this, context, [&](Cluster& cluster, const std::string& task_bytes) {
      return cluster.shuffle_records(task_bytes, get_dataset_names(inputs), partition_count);
    });
  }
  return disk::write_dataset([&](const Emit& emit) { run_all_partitions(*this, emit, context); },
                             context);
}

void Job::collect_records(const std::function<void(const serialization::Archive&)>& visit,
                          const Context& context) const {
  if (partitioning.backend == Partitioning::Backend::kDisk) {
    run_all_partitions(
        *this, [&](Index /*partition*/, const serialization::Archive& record) { visit(record); },
        context);
    return;
  }
  for (const std::string& bytes : context.get_cluster().collect_records(
           serialization::to_bytes(task), get_dataset_names(inputs))) {
    visit(serialization::from_bytes(bytes, "A partial result"));
  }
  context.advance_progress(1);
}

Dataset Job::partition_table(const std::string& table_name,
                             const std::vector<Index>& column_indices,
                             const Context& context) const {
  return run_on_cluster(*this, context, [&](Cluster& cluster, const std::string& task_bytes) {
    return cluster.partition_table(task_bytes, table_name, column_indices,
                                   partitioning.partition_count);
  });
}

const char* register_step(const char* name, StepFunction step) noexcept {
  get_step_registry().emplace(name, step);
  return name;
}

Strings get_step_names() {
  Strings names;
  for (const auto& [name, step] : get_step_registry()) names.push_back(name);
  return names;
}

void run_task(const serialization::Archive& task, Index partition, std::vector<Records> inputs,
              const Emit& emit, const Context& context) {
  TaskInput task_input(task, partition, std::move(inputs), context);
  const auto name = task_input.take_argument<std::string>();
  if (get_step_registry().count(name) != 1) {
    throw InputError("This build of adsegment does not have the step " + quote_text(name) +
                     ". Install the same package on every machine.");
  }
  get_step_registry().find(name)->second(task_input, emit, context);
}

}  // namespace adsegment::partition
