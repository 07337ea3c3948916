// The functions that a cluster's workers call. Tasks and records are serialised archives in the
// values of a text column. The arguments input.0, input.1 and so on hold one partition's records of
// each input dataset.
#pragma once

#include "bindings/common/parser.hpp"
#include "bindings/common/result.hpp"

namespace adsegment::bindings {

// Runs `task` on the zero-based `partition`. To partition a host's table, `rows` replaces the
// inputs with a chunk of that table. Returns the columns partition and record.
Result run_task(const Parser& parser);

// Returns the rows of the zero-based `partition` of the partitioned result `table`.
Result compute_partition(const Parser& parser);

}  // namespace adsegment::bindings
