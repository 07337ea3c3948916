#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "adsegment/common/limits.hpp"
#include "common/buffer.hpp"
#include "common/format.hpp"
#include "common/hash.hpp"

namespace adsegment::inline common {

inline std::uint64_t hash_key(std::int64_t key) { return mix_bits(key); }
inline std::uint64_t hash_key(std::string_view key) { return hash_bytes(key); }

inline void check_distinct_id_count(Index count) {
  if (count <= kMaxIds) return;
  throw InputError("There are over " + format_integer(kMaxIds) +
                   " distinct ids or tokens, which is the limit. Use a sample of the users.");
}

// Assigns consecutive indices 0, 1, 2, ... to distinct keys in order of first occurrence.
template <class Key>
class KeyIndexer {
 public:
  std::int32_t get_or_add_index(Key key) { return get_or_add_index(key, hash_key(key)); }

  // Writes the index of `get_key(i)` to `indices[i]` for each i in [`begin`, `end`). Slots are
  // prefetched in batches to hide the cache misses of a large hash table.
  template <class GetKey>
  void index_keys(Index begin, Index end, const GetKey& get_key, std::int32_t* indices) {
    constexpr Index kBatchSize = 32;
    std::uint64_t hashes[kBatchSize];
    for (InterruptCounter interrupt_counter; begin < end;
         begin += kBatchSize, interrupt_counter.increment()) {
      const Index batch_size = end - begin < kBatchSize ? end - begin : kBatchSize;
      for (Index i = 0; i < batch_size; ++i) {
        hashes[i] = hash_key(get_key(begin + i));
        __builtin_prefetch(&slots_[wrap_slot_index(get_tag(hashes[i]))]);
      }
      for (Index i = 0; i < batch_size; ++i)
        indices[begin + i] = get_or_add_index(get_key(begin + i), hashes[i]);
      check_distinct_id_count(std::ssize(keys_));
    }
  }

  const std::vector<Key>& get_keys() const { return keys_; }

 private:
  struct Slot {
    std::uint32_t tag;
    std::int32_t key_index;
  };
  static constexpr Slot kEmptySlot{0, -1};

  static std::uint32_t get_tag(std::uint64_t hash) {
    return static_cast<std::uint32_t>(hash >> 32);
  }
  std::size_t wrap_slot_index(std::size_t position) const { return position & (slots_.size() - 1); }

  std::int32_t get_or_add_index(Key key, std::uint64_t hash) {
    const std::uint32_t tag = get_tag(hash);
    std::size_t slot_index = wrap_slot_index(tag);
    for (; slots_[slot_index].key_index >= 0; slot_index = wrap_slot_index(slot_index + 1)) {
      if (slots_[slot_index].tag == tag && keys_[slots_[slot_index].key_index] == key)
        return slots_[slot_index].key_index;
    }
    const auto new_index = static_cast<std::int32_t>(keys_.size());
    slots_[slot_index] = {tag, new_index};
    keys_.push_back(key);
    if (2 * keys_.size() > slots_.size()) grow_table();
    return new_index;
  }

  void grow_table() {
    Buffer<Slot> old_slots(2 * slots_.size(), kEmptySlot);
    old_slots.swap(slots_);
    for (const Slot slot : make_interruptible_range(old_slots)) {
      if (slot.key_index < 0) continue;
      std::size_t slot_index = wrap_slot_index(slot.tag);
      while (slots_[slot_index].key_index >= 0) slot_index = wrap_slot_index(slot_index + 1);
      slots_[slot_index] = slot;
    }
  }

  Buffer<Slot> slots_ = Buffer<Slot>(64, kEmptySlot);
  std::vector<Key> keys_;
};

}  // namespace adsegment::inline common
