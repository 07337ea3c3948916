// Hash functions for folds, samples and file checksums. Their outputs must not change: that would
// reassign users to other folds and invalidate the checksums of saved files.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace adsegment::inline common {

constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

// The SplitMix64 finaliser: a bijection in which every input bit affects every output bit.
constexpr std::uint64_t mix_bits(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

constexpr std::uint64_t combine_hash(std::uint64_t key, std::uint64_t value) {
  return mix_bits(mix_bits(key + kGoldenRatio) ^ value);
}

inline std::uint64_t hash_bytes(std::string_view bytes) {
  std::uint64_t hash = (bytes.size() + 1) * kGoldenRatio;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), 8);
    hash = mix_bits(hash ^ word);
  }
  std::uint64_t tail = 0;
  for (const char byte : bytes) tail = tail << 8 | static_cast<unsigned char>(byte);
  return mix_bits(hash ^ tail);
}

// Each use of the seed has a distinct salt, so that the derived random streams are uncorrelated.
enum class Salt : std::uint8_t {
  kFold = 1,
  kSample = 2,
  kShuffle = 3,
  kHiddenTokens = 4,
  kFirstTopic = 5,
  kSweep = 6,
  kSimulation = 7,
  kLearner = 20,
  kResponseSample = 21,
  kImputation = 22,
  kScores = 30,
  kPartition = 40,
};

constexpr std::uint64_t salt_seed(std::uint64_t seed, Salt salt) {
  return combine_hash(seed, static_cast<std::uint64_t>(salt));
}

// Maps `hash` uniformly to [0, `count`). Requires `count` < 2^32.
constexpr std::int64_t reduce_to_range(std::uint64_t hash, std::int64_t count) {
  return static_cast<std::int64_t>((hash >> 32) * static_cast<std::uint64_t>(count) >> 32);
}

}  // namespace adsegment::inline common
