#include "partition/disk.hpp"

#include <filesystem>
#include <utility>
#include <vector>

#include "inputs.hpp"
#include "partition/job.hpp"

namespace adsegment::partition {
namespace {

class DiskTest : public CoreTest {
 protected:
  // Writes one record for each (partition, values) pair.
  Dataset write_values(const std::vector<std::pair<Index, Numbers>>& records) const {
    const auto emit_records = [&](const Emit& emit) {
      for (const auto& [partition, values] : records) emit(partition, to_record(values));
    };
    return disk::write_dataset(emit_records, context);
  }

  std::vector<Numbers> read_values(const Dataset& dataset, Index partition) const {
    std::vector<Numbers> values;
    for (const auto& record : disk::read_records(dataset, partition, context))
      values.push_back(from_record<Numbers>(record));
    return values;
  }
};

TEST_F(DiskTest, RoundTripsRecordsInEmissionOrder) {
  const Dataset dataset = write_values({{2, {1, 2}}, {0, {3}}, {2, {}}, {2, {4}}});
  EXPECT_EQ(read_values(dataset, 0), std::vector<Numbers>(1, Numbers{3}));
  EXPECT_TRUE(read_values(dataset, 1).empty());
  EXPECT_EQ(read_values(dataset, 2), (std::vector<Numbers>{{1, 2}, {}, {4}}));
}

TEST_F(DiskTest, RoundTripsRecordLargerThanWriteBuffer) {
  RandomStream random(1);
  const Numbers large = draw_integers(random, 1'100'000, 1'000);
  EXPECT_EQ(read_values(write_values({{0, {1}}, {0, large}, {0, {2}}}), 0),
            (std::vector<Numbers>{{1}, large, {2}}));
}

TEST_F(DiskTest, RejectsTruncatedRecord) {
  const Dataset dataset = write_values({{0, {1, 2, 3}}});
  const std::filesystem::path path = std::filesystem::directory_iterator(dataset.name)->path();
  for (auto size = std::filesystem::file_size(path) - 1; size > 0; --size) {
    std::filesystem::resize_file(path, size);
    EXPECT_TRUE(throws_input_error([&] { read_values(dataset, 0); }, "corrupt")) << size;
  }
}

TEST_F(DiskTest, SerializedDatasetOwnsItsDirectory) {
  serialization::Archive archive = to_record(write_values({{0, {7}}}));
  auto dataset = from_record<Dataset>(archive);
  archive = {};
  EXPECT_EQ(read_values(dataset, 0), std::vector<Numbers>(1, Numbers{7}));
  dataset.owner.reset();
  EXPECT_FALSE(std::filesystem::exists(dataset.name));
  EXPECT_TRUE(throws_input_error([&] { read_values(dataset, 0); }, "read the log again"));
}

}  // namespace
}  // namespace adsegment::partition
