#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "adsegment/common/array.hpp"
#include "adsegment/common/missing.hpp"
#include "adsegment/table/texts.hpp"

namespace adsegment::inline table {

// The format in which the core and a host exchange values, in both directions.
struct Column {
  std::variant<Array<std::int32_t>, Array<std::int64_t>, Array<double>, Texts> values;
  // Dictionary encoding: if present, row i holds `values[codes[i]]`.
  std::optional<Array<std::int32_t>> codes;
  // The host's type name: bool, int8 to uint64, float, double, text, time (seconds since the Unix
  // epoch), or "other", which has no values. Id columns retain it so that they are returned in
  // their input type. Empty for results computed by the core.
  std::string type;
  // Whether the host column is an R factor or a Python categorical.
  bool is_categorical = false;

  Column() = default;
  template <class T, class Allocator>
  Column(std::vector<T, Allocator> numbers) : values(Array<T>(std::move(numbers))) {}
  template <class T>
  Column(Array<T> numbers) : values(std::move(numbers)) {}
  Column(Texts texts) : values(std::move(texts)) {}
  Column(const std::vector<std::string>& strings) : values(to_texts(strings)) {}

  Index size() const {
    if (codes) return codes->size();
    return std::visit([](const auto& array) { return array.size(); }, values);
  }
  bool is_text() const { return std::holds_alternative<Texts>(values); }
  // Returns the index in `values` of `row`, which is negative if the row's code is missing.
  Index get_value_index(Index row) const { return codes ? (*codes)[row] : row; }
  // Returns the text in `row`, or an empty string if it is missing. Requires is_text().
  std::string_view get_text(Index row) const;
  // Returns the number in `row`, or `kMissing` if it is missing or the column is text.
  double get_number(Index row) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("values", self.values);
    visit("codes", self.codes);
    visit("type", self.type);
    visit("categorical", self.is_categorical);
  }
};

}  // namespace adsegment::inline table
