#include "partition/partitioned.hpp"

#include <numeric>
#include <vector>

#include "inputs.hpp"
#include "partition/disk.hpp"

namespace adsegment::partition {
namespace {

double sum_values(const Numbers& values, const Context& /*context*/) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

Numbers transform_values(Numbers values, double factor, double offset, const Context& /*context*/) {
  for (double& value : values) value = factor * value + offset;
  return values;
}

ShuffleOutput<double> route_by_parity(const Numbers& values, const Context& /*context*/) {
  ShuffleOutput<double> output;
  for (const double value : values) output.emplace_back(static_cast<Index>(value) % 2, value);
  return output;
}

Numbers prepend_index(Numbers values, Index partition, const Context& /*context*/) {
  values.insert(values.begin(), static_cast<double>(partition));
  return values;
}

class PartitionedTest : public CoreTest {
 protected:
  Partitioned<Numbers> write_partitions(const std::vector<Numbers>& partitions) const {
    const auto emit_records = [&](const Emit& emit) {
      for (Index index = 0; index < std::ssize(partitions); ++index)
        emit(index, to_record(partitions[index]));
    };
    return {{Partitioning::Backend::kDisk, std::ssize(partitions)},
            disk::write_dataset(emit_records, context)};
  }

  double compute_sum(const Partitioned<Numbers>& values) const {
    return reduce_partitions<"test.sum_values", sum_values>(context, values);
  }

  Partitioned<Numbers> in_memory = Numbers{5, 2, 3, 8, 1};
  Partitioned<Numbers> on_disk = write_partitions({{5, 2}, {}, {3, 8, 1}});
};

TEST_F(PartitionedTest, ReduceGivesSameSumOnDiskAndInMemory) {
  EXPECT_EQ(compute_sum(in_memory), 19);
  EXPECT_EQ(compute_sum(on_disk), 19);
}

TEST_F(PartitionedTest, MapPassesArgumentsInOrderOnDiskAndInMemory) {
  for (const Partitioned<Numbers>& values : {in_memory, on_disk}) {
    const auto result =
        map_partitions<"test.transform_values", transform_values>(context, values, 10.0, 1.0);
    EXPECT_EQ(result.partitioning.backend, values.partitioning.backend);
    EXPECT_EQ(compute_sum(result), 10 * 19 + 5);
  }
}

TEST_F(PartitionedTest, ShuffleRoutesValuesInSourceOrder) {
  const auto shuffled =
      shuffle_partitions<"test.route_by_parity", route_by_parity>(context, 2, on_disk);
  const auto partitions =
      collect_partitions<"test.prepend_index", prepend_index>(context, shuffled, PartitionIndex());
  EXPECT_EQ(partitions, (std::vector<Numbers>{{0, 2, 8}, {1, 5, 3, 1}}));
}

TEST_F(PartitionedTest, RejectsMissingPartition) {
  ++on_disk.partitioning.partition_count;
  EXPECT_TRUE(throws_input_error([&] { compute_sum(on_disk); }, "partitions is missing"));
}

TEST(ElementwiseSumTest, PadsShorterOperandWithZeros) {
  ElementwiseSum<double> sum{{1}};
  sum += {{2, 3}};
  sum += {{4}};
  EXPECT_EQ(sum.elements, (Numbers{7, 3}));
}

}  // namespace
}  // namespace adsegment::partition
