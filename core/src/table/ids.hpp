#pragma once

#include "common/buffer.hpp"
#include "table/dictionary.hpp"
#include "table/field.hpp"

namespace adsegment::inline table {

// A dictionary-encoded id column. `codes` holds `kNoCode` for a missing or empty id.
struct Ids {
  Dictionary dictionary;
  Buffer<Code> codes;

  // Re-encodes the rows against `target`. Rows whose id is absent from `target` get `kNoCode`.
  void recode(const Dictionary& target, const Context& context);

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("dictionary", self.dictionary);
    visit("codes", self.codes);
  }
};

// Encodes `field` as ids. Throws InputError for doubles that are fractional or exceed
// `kMaxExactDouble` in magnitude, and for text that is not UTF-8.
Ids read_ids(const Field& field, const Context& context);

// Like read_ids(), but also throws InputError for a missing id.
Ids read_complete_ids(const Field& field, const Context& context);

}  // namespace adsegment::inline table
