#pragma once

#include <cstdint>

#include "table/dictionary.hpp"

namespace adsegment::lda {

// A segment number: the topic index plus 1, or 0 for a user with no known token.
using Label = std::uint16_t;

struct SegmentAssignment {
  Code user;
  std::int32_t segment;
  float weight;
  std::int32_t known_token_count;
};

}  // namespace adsegment::lda
