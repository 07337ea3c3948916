// Memory checks before large allocations. When memory is exhausted, the operating system kills the
// process, which ends the user's session.
#pragma once

#include <string>

#include "adsegment/common/array.hpp"

namespace adsegment::inline common {

constexpr const char* kDefaultMemoryRemedy =
    "Use a sample of the users, or a machine with more memory.";

// Returns the bytes that this process can still allocate: the minimum over system memory, cgroup
// limits and the address-space limit, or infinity if none is reported. Linux's /proc and /sys files
// are read under `root_directory`.
double get_available_memory(const std::string& root_directory = "");

// Throws InputError if `item_count` * `bytes_per_item` exceeds the available memory, which
// ADSEGMENT_MEMORY_GB overrides. In the message, `job_description` is the subject of the first
// sentence and `remedy` is the last sentence.
void require_memory(Index item_count, Index bytes_per_item, const std::string& job_description,
                    const std::string& remedy = kDefaultMemoryRemedy);

}  // namespace adsegment::inline common
