// The input tables of a call, as an argument of a step. Each partition receives frames of its own
// rows, and reads and validates them with the same code as unpartitioned tables.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "partition/record_batch.hpp"
#include "table/reader.hpp"
#include "table/table_source.hpp"

namespace adsegment::partition {

// The information about a table that every partition needs in addition to its rows.
struct TableMetadata {
  Strings column_names;
  // The index in `column_names` of each column of a batch.
  std::vector<Index> column_indices;
  // The batch column that identifies a row in error messages when row indices are unavailable, or
  // -1.
  Index key_column = -1;
  FileRows file_rows;
  // The rows sent to every partition. Even when empty, the batch defines the column types.
  RecordBatch broadcast_batch;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("names", self.column_names);
    visit("positions", self.column_indices);
    visit("key", self.key_column);
    visit("files", self.file_rows);
    visit("shared", self.broadcast_batch);
  }
};

// One partition's tables, by name.
struct Frames {
  std::map<std::string, Frame> frames;
  // The same rows as `frames`, for a further shuffle. Empty for a log in memory.
  std::map<std::string, RecordBatch> batches;

  const Frame& operator[](const std::string& table_name) const { return frames.at(table_name); }
  std::optional<Frame> find_frame(const std::string& table_name) const;
};

// Specifies how one table is partitioned.
struct PartitionSpec {
  TableReader reader;
  // The role whose ids determine each row's partition. If empty, the table is broadcast.
  std::string key_role;
  // The columns without a role to include. std::nullopt includes all of them.
  std::optional<Strings> extra_columns = Strings();
  // The roles whose columns are excluded.
  Strings skipped_roles = {};
};

struct InputTables {
  Partitioning partitioning;
  Frames local_value;
  std::vector<TableMetadata> table_metadata;
  std::vector<Dataset> datasets;

  // Combines the partitionings that `frames` request. `required_partitioning` overrides the result,
  // to match existing partitions.
  explicit InputTables(std::map<std::string, Frame> frames,
                       std::optional<Partitioning> required_partitioning = std::nullopt);

  // Hash-partitions the tables according to `specs`, for a backend other than memory. Rows with an
  // id in `ungrouped_ids` may go to any partition. `validate_frames` is first called with no
  // partitioned rows, so that an invalid column is rejected before the shuffle.
  void partition_tables(const std::vector<PartitionSpec>& specs, const Dictionary& ungrouped_ids,
                        const std::function<void(const Frames&)>& validate_frames,
                        const Context& context);

  void add_to_job(JobBuilder& job) const;
  static Frames from_task_input(TaskInput& task_input);
};

}  // namespace adsegment::partition
