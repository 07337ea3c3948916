// Jobs for a partitioned backend. A backend is domain-independent: it stores records in partitions,
// runs a task on each partition and routes the emitted records. The backends are the local disk
// (disk.hpp) and the host's cluster (Cluster).
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "adsegment/common/context.hpp"
#include "adsegment/table/partitioning.hpp"
#include "common/format.hpp"
#include "partition/dataset.hpp"

namespace adsegment::partition {

// One step to run on each partition of `inputs`.
struct Job {
  Partitioning partitioning;
  // The step's name, and the arguments common to all partitions.
  serialization::Archive task;
  std::vector<Dataset> inputs;

  // Runs the step and stores each emitted record in the partition that produced it.
  Dataset map_records(const Context& context) const;
  // Runs the step and routes each emitted record to its destination among `partition_count`
  // partitions. Within a partition, records are ordered by source partition.
  Dataset shuffle_records(Index partition_count, const Context& context) const;
  // Runs the step and calls `visit` locally on each emitted record, in partition order.
  void collect_records(const std::function<void(const serialization::Archive&)>& visit,
                       const Context& context) const;
  // Runs the step on one `partition` of inputs that are on disk.
  void run_partition(Index partition, const Emit& emit, const Context& context) const;
  // Like shuffle_records(), but the input is the columns `column_indices` of the host's table
  // `table_name`, in chunks of any size.
  Dataset partition_table(const std::string& table_name, const std::vector<Index>& column_indices,
                          const Context& context) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("spread", self.partitioning);
    visit("task", self.task);
    visit("inputs", self.inputs);
  }
};

// The input of a step for one partition. Arguments and datasets are consumed in the order in which
// they were added to the JobBuilder.
class TaskInput {
 public:
  TaskInput(const serialization::Archive& task, Index partition, std::vector<Records> inputs,
            Context context)
      : loader_(task, ""),
        partition_(partition),
        inputs_(std::move(inputs)),
        context_(std::move(context)) {}

  Index get_partition() const { return partition_; }
  const Context& get_context() const { return context_; }
  Records take_input() { return std::move(inputs_.at(next_input_index_++)); }

  template <class T>
  T take_argument() {
    T value;
    loader_(std::to_string(next_argument_index_++), value);
    return value;
  }

 private:
  serialization::Loader loader_;
  Index partition_;
  std::vector<Records> inputs_;
  Context context_;
  Index next_input_index_ = 0;
  Index next_argument_index_ = 0;
};

class JobBuilder {
 public:
  JobBuilder(const std::string& step_name, Partitioning partitioning) : job_{partitioning, {}, {}} {
    add_argument(step_name);
  }

  void add_input(const Dataset& dataset) { job_.inputs.push_back(dataset); }

  template <class T>
  void add_argument(const T& value) {
    serialization::Writer(job_.task, "")(std::to_string(argument_count_++), value);
  }

  const Job& get_job() const { return job_; }

 private:
  Job job_;
  Index argument_count_ = 0;
};

using StepFunction = void (*)(TaskInput&, const Emit&, const Context&);

// Registers `step` under `name` for run_task(), in every process that loads the core. Returns
// `name`, which must be unique.
const char* register_step(const char* name, StepFunction step) noexcept;

// Returns the name of each registered step, in ascending order.
Strings get_step_names();

// Runs the step named in `task` on the `inputs` of `partition`. Backends call this per partition.
void run_task(const serialization::Archive& task, Index partition, std::vector<Records> inputs,
              const Emit& emit, const Context& context);

template <class T>
serialization::Archive to_record(const T& value) {
  serialization::Archive record;
  serialization::Writer(record, "")("", value);
  return record;
}

template <class T>
T from_record(const serialization::Archive& record) {
  T value;
  serialization::Loader(record, "")("", value);
  return value;
}

}  // namespace adsegment::partition
