#pragma once

#include <vector>

#include "adsegment/common/array.hpp"

namespace adsegment::inline common {

struct Block {
  Index begin;
  Index end;
};
using Blocks = std::vector<Block>;

constexpr Index kRowsPerBlock = 65'536;

// Splits [0, `count`) into blocks of `block_size` indices. The last block may be shorter.
Blocks make_even_blocks(Index count, Index block_size = kRowsPerBlock);

// Splits groups into consecutive blocks of about `block_size` items, without splitting a group.
// Group g starts at item `offsets[g]`.
Blocks make_balanced_blocks(std::span<const Index> offsets, Index block_size = kRowsPerBlock);

}  // namespace adsegment::inline common
