// Batches of input rows, and their hash partitioning by id.
#pragma once

#include <string>
#include <vector>

#include "common/buffer.hpp"
#include "partition/partitioned.hpp"
#include "table/dictionary.hpp"

namespace adsegment::partition {

struct RecordBatch {
  std::string table_name;
  // The host's columns, not yet validated.
  std::vector<Column> columns;
  // The index of each row in the source table. Empty if the table is unordered, as on a cluster.
  Array<Index> row_indices;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("table", self.table_name);
    visit("columns", self.columns);
    visit("rows", self.row_indices);
  }
};

// Concatenates `batches`, which must not be empty, and frees their columns incrementally.
RecordBatch concatenate_batches(std::vector<RecordBatch> batches, const Context& context);

constexpr Index kAnyPartition = -1;

// Returns the partition in [0, `partition_count`) of the id whose hash is `hash`.
Index get_hash_partition(std::uint64_t hash, Index partition_count);

// Returns the partition of each of `ids`, which is the same for 7, 7.0 and "7". Missing ids and
// `ungrouped_ids` get `kAnyPartition`: no computation groups by them, and they can be a large
// fraction of a log.
Buffer<std::int32_t> assign_row_partitions(const Column& ids, const Dictionary& ungrouped_ids,
                                           Index partition_count, const Context& context);

// Splits `batch` by `row_partitions` and appends each nonempty sub-batch to `shuffle_output`. Rows
// with `kAnyPartition` are assigned by a hash of their values.
void append_to_shuffle(ShuffleOutput<RecordBatch>& shuffle_output, const RecordBatch& batch,
                       Buffer<std::int32_t> row_partitions, Index partition_count,
                       const Context& context);

}  // namespace adsegment::partition
