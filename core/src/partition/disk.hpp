// The single-machine backend. A dataset is a temporary directory with one file per partition, and
// one partition at a time is loaded into memory.
#pragma once

#include "adsegment/common/context.hpp"
#include "partition/dataset.hpp"

namespace adsegment::partition::disk {

// Writes the records that `produce` emits to a new dataset.
Dataset write_dataset(const std::function<void(const Emit&)>& produce, const Context& context);

// Throws InputError if the file of `partition` is missing or corrupt.
Records read_records(const Dataset& dataset, Index partition, const Context& context);

}  // namespace adsegment::partition::disk
