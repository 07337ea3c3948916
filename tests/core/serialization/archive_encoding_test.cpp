#include "serialization/archive_encoding.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "inputs.hpp"
#include "serialization/archive.hpp"

namespace adsegment::serialization {
namespace {

using namespace std::string_literals;

// The chunks of the key "k" and of the array "123456789", encoded by hand.
std::string get_encoded_entry() {
  return "\1\0\0\0\0\0\0\0k\0\0\0\0\0\0\0"s + "\x09\0\0\0\0\0\0\0"s + "123456789\0\0\0\0\0\0\0"s;
}

std::string encode_to_string(const Archive& archive) {
  std::string bytes;
  encode_archive(archive, [&](std::string_view chunk) { bytes += chunk; });
  return bytes;
}

Archive decode_from_string(const std::string& bytes) {
  std::size_t offset = 0;
  return decode_archive(std::ssize(bytes), [&](std::span<char> output) {
    for (char& byte : output) byte = bytes.at(offset++);
  });
}

TEST(ArchiveEncodingTest, WritesLengthPrefixedChunksPaddedToEightBytes) {
  Archive archive;
  archive.arrays["k"] = to_vector("123456789"s);
  EXPECT_EQ(encode_to_string(archive), "ADSEGMNT" + get_encoded_entry());
}

TEST(ArchiveEncodingTest, RoundTripsEveryPaddingLength) {
  Archive archive;
  for (std::size_t size = 0; size <= 16; ++size)
    archive.arrays[std::string(size, 'k')] = std::vector<char>(16 - size, 'v');
  const std::string bytes = encode_to_string(archive);
  EXPECT_EQ(get_encoded_size(archive), std::ssize(bytes));
  const Archive decoded = decode_from_string(bytes);
  ASSERT_EQ(decoded.arrays.size(), archive.arrays.size());
  for (const auto& [key, array] : archive.arrays)
    EXPECT_EQ(to_vector(decoded.arrays.at(key)), to_vector(array));
}

TEST(ArchiveEncodingTest, RejectsTruncatedEntryWithoutReadingPastEnd) {
  const std::string entry = get_encoded_entry();
  for (std::size_t size = 1; size < entry.size(); ++size) {
    EXPECT_THROW(decode_from_string("ADSEGMNT" + entry.substr(0, size)), InvalidStateError) << size;
  }
}

TEST(ArchiveEncodingTest, RejectsInvalidHeaderNegativeSizeAndDuplicateKey) {
  const auto is_rejected = [](const std::string& bytes, const char* message) {
    return throws_input_error([&] { decode_from_string(bytes); }, message);
  };
  EXPECT_TRUE(is_rejected("ADSEGMNX" + get_encoded_entry(), "header"));
  EXPECT_TRUE(is_rejected("ADSEGMNT" + std::string(16, '\xff'), "past the end"));
  EXPECT_TRUE(is_rejected("ADSEGMNT" + get_encoded_entry() + get_encoded_entry(), "same key"));
}

}  // namespace
}  // namespace adsegment::serialization
