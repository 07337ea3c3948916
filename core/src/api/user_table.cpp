#include "adsegment/user_table.hpp"

#include "api/call.hpp"
#include "api/validation.hpp"
#include "partition/partitioned_table.hpp"

namespace adsegment {

Index PartitionedTable::get_partition_count() const {
  return get_state().job.partitioning.partition_count;
}

Frame PartitionedTable::to_frame(const Context& context) const {
  return get_state().to_frame(context.make_call_context());
}

Strings PartitionedTable::format_summary() const {
  return {"A table in " + format_count(get_partition_count(), "partition") +
          " of users. Get each with read_partition()."};
}

Table read_partition(const PartitionedTable& table, Index partition,
                     const Context& caller_context) {
  api::validate_value("partition", partition, IntegerRange{1, table.get_partition_count()});
  return api::run_call(caller_context, [&](const Context& context) {
    return table.get_state().read_partition(partition - 1, context);
  });
}

}  // namespace adsegment
