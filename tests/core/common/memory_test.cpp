#include "common/memory.hpp"

#include "adsegment/common/limits.hpp"
#include "common/buffer.hpp"
#include "common/key_indexer.hpp"
#include "lda/token_table.hpp"
#include "support.hpp"
#include "temporary_directory.hpp"

namespace adsegment::inline common {
namespace {

// Fakes the /proc and /sys files of a Linux machine with 8,192,000 bytes available.
class Memory : public CoreTest {
 protected:
  Memory() {
    root.write_file("proc/meminfo",
                    "MemTotal: 90000 kB\nMemAvailable: 7000 kB\nSwapFree: 1000 kB\n");
  }
  double get_available_bytes() const { return get_available_memory(root.get_path()); }

  TemporaryDirectory root;
};

TEST_F(Memory, AvailableMemoryUsesMeminfoWithoutCgroupLimit) {
  root.write_file("proc/self/cgroup", "0::/\n");
  root.write_file("sys/fs/cgroup/memory.max", "max\n");
  EXPECT_EQ(get_available_bytes(), 8'192'000);
}

TEST_F(Memory, AvailableMemorySubtractsCgroupUsageExceptPageCache) {
  root.write_file("proc/self/cgroup", "0::/\n");
  root.write_file("sys/fs/cgroup/memory.max", "5000\n");
  root.write_file("sys/fs/cgroup/memory.current", "4000\n");
  root.write_file("sys/fs/cgroup/memory.stat", "anon 3500\ninactive_file 300\nactive_file 200\n");
  EXPECT_EQ(get_available_bytes(), 1'500);
}

TEST_F(Memory, AvailableMemoryUsesSmallestAncestorCgroupLimit) {
  root.write_file("proc/self/cgroup", "0::/jobs/7/step\n");
  root.write_file("sys/fs/cgroup/jobs/memory.max", "9000\n");
  root.write_file("sys/fs/cgroup/jobs/7/memory.max", "2000\n");
  root.write_file("sys/fs/cgroup/jobs/7/step/memory.max", "max\n");
  EXPECT_EQ(get_available_bytes(), 2'000);
}

TEST_F(Memory, AvailableMemoryHandlesCgroupV1HostPath) {
  root.write_file("proc/self/cgroup", "5:cpu:/memory\n4:memory:/docker/abc\n");
  root.write_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
  root.write_file("sys/fs/cgroup/memory/memory.usage_in_bytes", "4000\n");
  root.write_file("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 300\n");
  EXPECT_EQ(get_available_bytes(), 1'300);
}

TEST_F(Memory, OversizedAllocationThrowsWithRequiredSize) {
  constexpr Index kPetabyte = 1'000'000'000'000'000;
  EXPECT_TRUE(throws_input_error([] { require_memory(kPetabyte, 8, "This"); },
                                 "This would need about 8,000,000 GB of memory"));
  EXPECT_TRUE(throws_input_error([] { return Buffer<char>(kPetabyte); }, "about 1,000,000 GB"));
}

TEST_F(Memory, IdAndModelCountsAboveLimitsAreRejected) {
  check_distinct_id_count(kMaxIds);
  EXPECT_TRUE(throws_input_error([] { check_distinct_id_count(kMaxIds + 1); },
                                 "over 2,000,000,000 distinct"));
  lda::Topics topics;
  topics.by_token.items = {nullptr, kMaxModelCounts + 1, nullptr};
  EXPECT_TRUE(throws_input_error([&] { lda::build_token_table(topics, context); },
                                 "2,000,000,001 counts, above"));
}

}  // namespace
}  // namespace adsegment::inline common
