#include "api/fixture.hpp"

namespace adsegment {
namespace {

TEST_F(SegmentApi, PartitionedInputGivesEveryUserOnceAcrossPartitions) {
  Frame behaviour = log.behaviour;
  behaviour.partitioning = {Partitioning::Backend::kDisk, 2};
  const auto segments =
      std::get<PartitionedTable>(assign_segments(fit_lda(users, 3, short_fit), behaviour));
  ASSERT_EQ(segments.get_partition_count(), 2);
  EXPECT_EQ(
      read_partition(segments, 1).get_row_count() + read_partition(segments, 2).get_row_count(),
      users.get_user_count());
  EXPECT_INPUT_ERROR(read_partition(segments, 3), "from 1 to 2, not 3.");
}

}  // namespace
}  // namespace adsegment
