// A user's topic counts as a sparse list of slots. Nonempty slots come first, followed by at least
// one empty slot. Lists are scanned in chunks of `kSlotsPerChunk` without a branch per slot,
// because a topic's position is unpredictable.
#pragma once

#include <cstdint>
#include <cstring>

#include "common/simd_vector.hpp"

namespace adsegment::lda::gibbs {

using Topic = std::uint16_t;

// A count in the high 16 bits and a topic in the low 16 bits. An empty slot is 0.
using Slot = std::uint32_t;
constexpr Slot kCountUnit = 1U << 16;

constexpr Slot make_slot(Topic topic, Index count) {
  return static_cast<Slot>(count) * kCountUnit + topic;
}
constexpr Topic get_slot_topic(Slot slot) { return static_cast<Topic>(slot); }
constexpr int get_slot_count(Slot slot) { return static_cast<int>(slot / kCountUnit); }

// Longer documents are thinned to this length so that a count fits in 16 bits.
constexpr Index kMaxUserTokens = 65'535;

constexpr int kSlotsPerChunk = 8;

struct SlotVector {
  Int4 topics{};
  Int4 counts{};

  explicit SlotVector(const Slot* slots) {
    using Unsigned = Slot __attribute__((vector_size(16)));
    Unsigned packed;
    std::memcpy(&packed, slots, sizeof(packed));
    topics = __builtin_convertvector(packed % kCountUnit, Int4);
    counts = __builtin_convertvector(packed / kCountUnit, Int4);
  }
};

// Overwrites the list at `destination` with the list at `source`.
inline void copy_slots(const Slot* source, Slot* destination) {
  for (; *source != 0; ++source) *destination++ = *source;
  for (; *destination != 0; ++destination) *destination = 0;
}

// Moves one count in `slots` from `old_topic`, which must be present, to a different `new_topic`.
inline void move_token(Slot* slots, Topic old_topic, Topic new_topic) {
  // Positions are 1-based. That of `old_topic` accumulates in the low 16 bits of
  // `matched_positions`, and that of `new_topic` in the high 16 bits.
  Int4 positions = {1, 2, 3, 4};
  Int4 matched_positions{};
  Int4 used_counts{};
  for (const Slot* chunk = slots;; chunk += kSlotsPerChunk) {
    for (const SlotVector& slot_vector : {SlotVector(chunk), SlotVector(chunk + 4)}) {
      const Int4 in_use = slot_vector.counts != 0;
      matched_positions += in_use & (((slot_vector.topics == old_topic) & positions) |
                                     ((slot_vector.topics == new_topic) & (positions << 16)));
      used_counts -= in_use;
      positions += 4;
    }
    if (chunk[kSlotsPerChunk - 1] == 0) break;
  }
  const auto packed_positions = static_cast<Slot>(sum_lanes(matched_positions));
  const Slot is_new = packed_positions < kCountUnit ? 1 : 0;
  const Slot last_index = sum_lanes(used_counts) + is_new - 1;
  Slot& target = slots[packed_positions / kCountUnit - 1 + is_new * (last_index + 1)];
  target = (target + kCountUnit) | new_topic;

  Slot& source = slots[packed_positions % kCountUnit - 1];
  source -= kCountUnit;
  const Slot empty_mask = 0 - static_cast<Slot>(source < kCountUnit);
  const Slot last_slot = slots[last_index];
  source ^= (source ^ last_slot) & empty_mask;
  slots[last_index] = last_slot & ~empty_mask;
}

}  // namespace adsegment::lda::gibbs
