#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adsegment/table/column.hpp"
#include "common/hash.hpp"
#include "table/validator.hpp"

namespace adsegment::inline table {

// An index into a dictionary. A negative code denotes a missing id.
using Code = std::int32_t;
constexpr Code kNoCode = -1;

// Parses `text` if it is an integer in canonical decimal format: "7", but not "007".
std::optional<std::int64_t> parse_canonical_integer(std::string_view text);

inline std::uint64_t hash_integer_id(std::int64_t number) {
  return mix_bits(static_cast<std::uint64_t>(number) + kGoldenRatio);
}

// Distinct ids in canonical order: integers ascending, then other strings in byte order. An id's
// code and hash are therefore independent of row order and of its input type (7, 7.0 or "7").
struct Dictionary {
  Array<std::int64_t> numbers;
  Texts texts;
  // The input type of the ids, as in Column::type.
  std::string type;
  bool is_categorical = false;

  Index size() const { return numbers.size() + texts.size(); }
  std::uint64_t hash_id(Index code) const;
  std::string format_id(Index code) const;
  // Returns the code of `id`, or `kNoCode` if it is absent.
  Code find_code(std::string_view id) const;

  // Returns whether a host can represent the ids in `type`.
  bool has_usable_type() const;

  // Returns the code in this dictionary of each id in `other`, or `kNoCode` for an absent id.
  std::vector<Code> find_codes(const Dictionary& other) const;
  // Returns the ids selected by `codes`, or all ids, as a column of their input type.
  Column to_column(Array<Code> codes) const;
  Column to_column() const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("numbers", self.numbers);
    visit("texts", self.texts);
    visit("type", self.type);
    visit("categorical", self.is_categorical);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_sorted("numbers", numbers);
    validator.check_condition("numbers", numbers.empty() || !is_missing(numbers[0]),
                              "has a missing value");
    validator.check_sorted("texts", texts);
    validator.check_condition("type", has_usable_type(),
                              "is not a type that can represent the ids");
  }
};

// One Boolean flag per code or row.
using Mask = std::vector<std::uint8_t>;

// Returns the ids of `dictionary` whose flag in `mask` is nonzero.
Dictionary filter_dictionary(const Dictionary& dictionary, const Mask& mask);

// Returns the ids of `dictionary` selected by `codes`, which must be ascending.
Dictionary take_ids(const Dictionary& dictionary, std::span<const Code> codes);

// Returns the union of `first` and `second`, with the type of `first` if that can represent every
// id.
Dictionary merge_dictionaries(const Dictionary& first, const Dictionary& second);
Dictionary merge_all_dictionaries(std::vector<Dictionary> dictionaries);

}  // namespace adsegment::inline table
