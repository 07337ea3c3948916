#pragma once

#include "capping/log/partitioned_log.hpp"

namespace adsegment::capping {

// Reads `split` as a time. Throws InputError unless there are impressions on both sides of `split`.
double read_split_time(const Field& split, const LogSummary& summary, const Context& context);

// Returns the state of `log` just before `split`. Impressions and clicks at or after `split` are
// removed, including clicks on earlier impressions, so no later data leaks into training.
PartitionedLog truncate_log(const PartitionedLog& log, double split, const Context& context);

}  // namespace adsegment::capping
