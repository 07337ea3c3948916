#pragma once

#include <vector>

#include "adsegment/common/array.hpp"
#include "adsegment/common/blocks.hpp"

namespace adsegment::inline common {

// One variable-length list of items per group, in compressed sparse row layout. Group g holds
// `items[offsets[g]]` up to, but excluding, `items[offsets[g + 1]]`.
template <class Item>
struct RaggedArray {
  Array<Index> offsets = std::vector<Index>{0};
  Array<Item> items;

  Index size() const { return offsets.size() - 1; }
  std::span<const Item> operator[](Index group) const {
    return {items.data() + offsets[group], items.data() + offsets[group + 1]};
  }
  // Splits the groups into blocks of about `items_per_block` items.
  Blocks make_blocks(Index items_per_block = kRowsPerBlock) const {
    return make_balanced_blocks(offsets, items_per_block);
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("starts", self.offsets);
    visit("items", self.items);
  }

  template <class Validator>
  void validate_fields(const Validator& validator) const {
    validator.check_offsets("starts", offsets, items.size());
  }
};

}  // namespace adsegment::inline common
