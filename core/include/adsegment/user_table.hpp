// Results with rows for every user. adsegment.hpp has the contract that all functions share.
#pragma once

#include <variant>

#include "adsegment/common/context.hpp"
#include "adsegment/common/handle.hpp"
#include "adsegment/common/strings.hpp"
#include "adsegment/table/table.hpp"

namespace adsegment {

namespace partition {
struct PartitionedTable;
}

// A per-user result of partitioned input. All rows of a user are in one partition.
class PartitionedTable : public Handle<partition::PartitionedTable> {
 public:
  using Handle::Handle;

  Index get_partition_count() const;
  // Returns a frame that reads all partitions with `context`, for use as another function's input.
  Frame to_frame(const Context& context = Context()) const;
  Strings format_summary() const;
};

// A Table, unless Frame::partitioning requested partitions for the input.
using UserTable = std::variant<Table, PartitionedTable>;

// Computes the rows of one partition.
// - `table`: a result whose input is partitioned on disk.
// - `partition`: from 1 to table.get_partition_count().
Table read_partition(const PartitionedTable& table, Index partition,
                     const Context& context = Context());

}  // namespace adsegment
