#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "adsegment/common/interrupt.hpp"
#include "adsegment/common/ragged_array.hpp"

namespace adsegment::inline table {

// UTF-8 strings stored contiguously, as in Arrow's large_string.
struct Texts : RaggedArray<char> {
  std::string_view operator[](Index i) const {
    return {items.data() + offsets[i], static_cast<std::size_t>(offsets[i + 1] - offsets[i])};
  }

  template <class Validator>
  void validate_fields(const Validator& validator) const {
    RaggedArray::validate_fields(validator);
    validator.check_texts("items", *this);
  }
};

class TextsBuilder {
 public:
  void add(std::string_view text) {
    bytes_.insert(bytes_.end(), text.begin(), text.end());
    offsets_.push_back(std::ssize(bytes_));
  }
  Texts build() { return {{std::move(offsets_), std::move(bytes_)}}; }

 private:
  std::vector<Index> offsets_{0};
  std::vector<char> bytes_;
};

template <class StringRange>
Texts to_texts(const StringRange& strings) {
  TextsBuilder texts;
  for (const auto& string : make_interruptible_range(strings)) texts.add(string);
  return texts.build();
}

// Returns whether `text` is valid UTF-8 without NUL, so that both hosts can store it in a string.
bool is_valid_text(std::string_view text);

}  // namespace adsegment::inline table
