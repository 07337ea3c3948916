#pragma once

#include <cstdint>

#include "adsegment/common/array.hpp"
#include "adsegment/common/limits.hpp"

namespace adsegment::inline table {

// How a log is stored during processing: unpartitioned in memory, or partitioned in temporary files
// or on the host's cluster.
struct Partitioning {
  enum class Backend : std::uint8_t { kMemory, kDisk, kCluster };

  Backend backend = Backend::kMemory;
  // 0 until the partition count has been determined.
  Index partition_count = 0;
  // The limit for the entire process, in bytes. 0 means unlimited.
  Index memory_limit = 0;

  bool operator==(const Partitioning& other) const = default;
  bool is_in_memory() const { return backend == Backend::kMemory; }

  // Returns `memory_limit` minus the bytes reserved for the host's interpreter and libraries.
  Index get_working_memory() const { return memory_limit - kHostMemoryBytes; }

  static constexpr Index kHostMemoryBytes = 250'000'000;
  static constexpr Index kMinMemoryLimit = 500'000'000;
  static constexpr Index kMaxPartitions = 100'000;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("home", self.backend);
    visit("partitions", self.partition_count);
    visit("memory_limit", self.memory_limit);
  }

  template <class Validator>
  void validate_fields(const Validator& validator) const {
    validator.check_range("home", backend, Backend::kMemory, Backend::kCluster);
    validator.check_range("partitions", partition_count, 0, kMaxPartitions);
    if (memory_limit != 0)
      validator.check_range("memory_limit", memory_limit, kMinMemoryLimit, kMaxExactDouble);
  }
};

}  // namespace adsegment::inline table
