// Builds a log from input tables, in memory or partitioned according to the tables' partitioning.
#pragma once

#include "capping/log/impression_rows.hpp"
#include "capping/log/partitioned_log.hpp"
#include "partition/input_tables.hpp"

namespace adsegment::capping {

// `tables` contains impressions and, optionally, history.
PartitionedLog make_log(partition::InputTables tables, const LogOptions& options,
                        const Context& context);

// `tables` contains impressions and clicks and, optionally, requests, views, ads and history. Rows
// are first partitioned by event, to resolve the user of each event, and then shuffled by user.
PartitionedLog make_joined_log(partition::InputTables tables, const LogOptions& options,
                               const Context& context);

}  // namespace adsegment::capping
