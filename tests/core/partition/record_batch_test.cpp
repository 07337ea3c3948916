#include "partition/record_batch.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "inputs.hpp"

namespace adsegment::partition {
namespace {

using RecordBatchTest = CoreTest;

TEST_F(RecordBatchTest, PartitionOfIdIsIndependentOfItsType) {
  std::vector<std::int32_t> ids(200);
  std::iota(ids.begin(), ids.end(), -100);
  const auto assign = [&](const Column& column) {
    return to_vector(assign_row_partitions(column, {}, 4, context));
  };
  const std::vector<std::int32_t> partitions = assign(ids);
  EXPECT_EQ(assign(to_numbers(ids)), partitions);
  EXPECT_EQ(assign(to_strings(Column(ids))), partitions);
  for (int partition = 0; partition < 4; ++partition)
    EXPECT_GT(std::count(partitions.begin(), partitions.end(), partition), 25);
}

TEST_F(RecordBatchTest, MissingAndUngroupedIdsHaveNoFixedPartition) {
  const Dictionary ungrouped_ids = make_dictionary(Numbers{0});
  EXPECT_EQ(to_vector(assign_row_partitions(Numbers{0, 7, kMissing}, ungrouped_ids, 1, context)),
            (std::vector<std::int32_t>{kAnyPartition, 0, kAnyPartition}));
}

}  // namespace
}  // namespace adsegment::partition
