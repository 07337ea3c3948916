// Seeded corruption of archives, for property tests.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "common/random.hpp"
#include "serialization/archive.hpp"
#include "support.hpp"

namespace adsegment::serialization {

// Returns named corruptions of the contents of `array`.
inline std::vector<std::pair<std::string, std::string>> make_corruptions(const Array<char>& array,
                                                                         RandomStream& random) {
  const std::string bytes(array.begin(), array.end());
  const std::size_t word_size = std::min<std::size_t>(bytes.size(), 8);
  std::vector<std::pair<std::string, std::string>> corruptions{
      {"extended by zeros", bytes + std::string(16, '\0')}};
  if (bytes.empty()) return corruptions;
  const auto overwrite_word = [&](char byte) {
    const Index word = random.draw_index(static_cast<Index>(bytes.size() / word_size));
    return std::string(bytes).replace(word * word_size, word_size, word_size, byte);
  };
  const auto flip_bit = [&](Index byte_count) {
    std::string flipped = bytes;
    char& byte = flipped[random.draw_index(byte_count)];
    byte = static_cast<char>(byte ^ 1 << random.draw_index(8));
    return flipped;
  };
  corruptions.insert(corruptions.end(), {{"empty", ""},
                                         {"truncated", bytes.substr(word_size)},
                                         {"repeated", bytes + bytes},
                                         {"all zeros", std::string(bytes.size(), '\0')},
                                         {"all -1 or NaN", std::string(bytes.size(), '\xff')},
                                         {"one zero", overwrite_word('\0')},
                                         {"one -1 or NaN", overwrite_word('\xff')},
                                         {"one huge value", overwrite_word('\x7f')},
                                         {"first byte flipped", flip_bit(1)},
                                         {"bit flipped", flip_bit(array.size())},
                                         {"another bit flipped", flip_bit(array.size())}});
  return corruptions;
}

// Calls `consume` on copies of `original` in which one array is missing, swapped with another or
// corrupted. `consume` must either throw InputError or return. Expects many copies to be rejected.
inline void consume_corruptions(const Archive& original,
                                const std::function<void(const Archive&)>& consume) {
  ASSERT_NO_THROW(consume(original));
  // --gtest_shuffle with --gtest_repeat explores other seeds.
  RandomStream random(1 + testing::UnitTest::GetInstance()->random_seed() *
                              Index{GTEST_FLAG_GET(shuffle)});
  Index rejected_count = 0;
  const auto try_consume = [&](const Archive& corrupted, const std::string& description) {
    try {
      consume(corrupted);
    } catch (const InputError& error) {
      EXPECT_TRUE(is_valid_text(error.what())) << description;
      ++rejected_count;
    } catch (const std::exception& error) {
      ADD_FAILURE() << description << ": " << error.what();
    }
  };
  for (const auto& [key, array] : original.arrays) {
    Archive corrupted = original;
    for (const auto& [name, bytes] : make_corruptions(array, random)) {
      corrupted.arrays[key] = std::vector<char>(bytes.begin(), bytes.end());
      try_consume(corrupted, (key + ", ").append(name));
    }
    corrupted.arrays.erase(key);
    try_consume(corrupted, key + ", missing");

    corrupted = original;
    auto& [other_key, other_array] =
        *std::next(corrupted.arrays.begin(), random.draw_index(std::ssize(corrupted.arrays)));
    std::swap(corrupted.arrays[key], other_array);
    try_consume(corrupted, (key + ", swapped with ").append(other_key));
  }
  EXPECT_GT(rejected_count, std::ssize(original.arrays));
}

}  // namespace adsegment::serialization
