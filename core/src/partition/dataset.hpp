#pragma once

#include <functional>
#include <vector>

#include "serialization/archive.hpp"

namespace adsegment::partition {

using Records = std::vector<serialization::Archive>;
// A callback that receives a destination partition index and a record.
using Emit = std::function<void(Index, const serialization::Archive&)>;

// A handle to the partitions that a backend stores.
using Dataset = Resource;

}  // namespace adsegment::partition
