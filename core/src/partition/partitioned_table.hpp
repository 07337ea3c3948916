#pragma once

#include <variant>

#include "adsegment/table/table.hpp"
#include "partition/partitioned.hpp"

namespace adsegment::partition {

// A result with rows for every user of a partitioned log. Each partition's rows are computed
// lazily.
struct PartitionedTable {
  static constexpr const char* kKind = "partitioned_table";
  static constexpr const char* kExpected = "a table that was computed from a partitioned log";

  Job job;

  // Returns a table of `job`, with a checksum added to `job.task`.
  static PartitionedTable from_job(Job job);

  // Computes the rows of `partition` from its temporary files. Requires the disk backend.
  Table read_partition(Index partition, const Context& context) const;
  // Computes the rows of `partition` from `inputs`, its records on a cluster worker.
  Table compute_partition(Index partition, std::vector<Records> inputs,
                          const Context& context) const;
  // Returns a frame that a later call can read, with each partition treated as a file.
  Frame to_frame(const Context& context) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("job", self.job);
  }

  // Only the step knows the types and invariants of its arguments, so this verifies the checksum.
  void validate_fields(const Validator& validator) const;
};

using UserTable = std::variant<Table, PartitionedTable>;

// Returns the table that `kStep` computes from `arguments`: eagerly for a log in memory, and
// otherwise lazily per partition.
template <StepName kName, auto kStep, class... Arguments>
UserTable make_user_table(const Context& context, const Arguments&... arguments) {
  if (steps::get_partitioning(arguments...).is_in_memory())
    return kStep(steps::get_local_value(arguments)..., context);
  return PartitionedTable::from_job(steps::make_job<kName, kStep>(1, arguments...));
}

}  // namespace adsegment::partition
