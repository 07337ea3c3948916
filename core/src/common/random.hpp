#pragma once

#include <cstdint>

#include "adsegment/common/array.hpp"
#include "common/hash.hpp"

namespace adsegment::inline common {

// A pseudorandom stream determined by `key` alone. Derive `key` from a user or task index, never
// from the thread. The standard distributions are avoided because their output is
// implementation-defined.
class RandomStream {
 public:
  explicit RandomStream(std::uint64_t key) : state_(key) {}

  std::uint64_t draw_bits() { return mix_bits(state_ += kGoldenRatio); }
  // Returns a uniform integer in [0, `count`).
  Index draw_index(Index count) { return reduce_to_range(draw_bits(), count); }
  // Returns a uniform value in [0, 1).
  double draw_uniform() {
    return static_cast<double>(static_cast<Index>(draw_bits() >> 11)) * 0x1p-53;
  }
  float draw_uniform_float() {
    return static_cast<float>(static_cast<int>(draw_bits() >> 40)) * 0x1p-24F;
  }

 private:
  std::uint64_t state_;
};

}  // namespace adsegment::inline common
