#pragma once

#include "capping/log/partitioned_log.hpp"
#include "table/reader.hpp"

namespace adsegment::capping {

// Returns `log` with the feature kSegmentFeature, read from `segments`, a table of user and
// segment. The feature is missing for users not in `segments`. Reports to the host how many users
// are in only one of the two inputs.
PartitionedLog add_segment_feature(PartitionedLog log, const Frame& segments,
                                   const ColumnMap& columns, const Context& context);

}  // namespace adsegment::capping
