#include "serialization/archive_file.hpp"

#include "support.hpp"

namespace adsegment::serialization {
namespace {

struct Sample {
  static constexpr const char* kKind = "sample";
  Array<double> values;
  Strings names;
  int count = 0;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("values", self.values);
    visit("names", self.names);
    visit("count", self.count);
  }
};

std::string serialize_sample() {
  return to_bytes(pack_object(Sample{Numbers{1.5, -2}, {"a", ""}, 7}));
}

TEST(File, RoundTripsEveryField) {
  const Archive archive = from_bytes(serialize_sample(), "it");
  const auto sample = unpack_object<Sample>(archive);
  EXPECT_EQ(read_archive_kind(archive), "sample");
  EXPECT_EQ(to_numbers(sample.values), (Numbers{1.5, -2}));
  EXPECT_EQ(sample.names, (Strings{"a", ""}));
  EXPECT_EQ(sample.count, 7);
}

TEST(File, DetectsEveryCorruptedByteAndTruncation) {
  const std::string original = serialize_sample();
  for (std::size_t offset = 0; offset < original.size(); ++offset) {
    std::string corrupted = original;
    corrupted[offset] = static_cast<char>(corrupted[offset] ^ 1);
    EXPECT_TRUE(throws_input_error([&] { from_bytes(corrupted, "the sample"); }, "the sample"))
        << offset;
    EXPECT_TRUE(throws_input_error([&] { from_bytes(original.substr(0, offset), "the sample"); },
                                   "the sample"));
  }
}

TEST(File, NewerFormatVersionThrowsUpgradeError) {
  Archive archive = pack_object(Sample{});
  Writer(archive, "")("version", kFormatVersion + 1);
  EXPECT_TRUE(throws_input_error([&] { read_archive_kind(archive); }, "Upgrade adsegment"));
}

}  // namespace
}  // namespace adsegment::serialization
