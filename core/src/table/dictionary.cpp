#include "table/dictionary.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <iterator>
#include <map>
#include <utility>

#include "adsegment/common/interrupt.hpp"
#include "common/key_indexer.hpp"

namespace adsegment::inline table {
namespace {

std::vector<std::string_view> to_string_views(const Texts& texts) {
  std::vector<std::string_view> views(texts.size());
  for (Index i = 0; i < texts.size(); ++i) views[i] = texts[i];
  return views;
}

// Returns the first index >= `start` at which `sorted` is not less than `target`, by exponential
// search.
template <class Sorted, class Value>
Index gallop_to_lower_bound(const Sorted& sorted, Index start, const Value& target) {
  Index step = 1;
  while (start + step <= sorted.size() && sorted[start + step - 1] < target) {
    start += step;
    step *= 2;
  }
  for (step /= 2; step > 0; step /= 2) {
    if (start + step <= sorted.size() && sorted[start + step - 1] < target) start += step;
  }
  return start;
}

template <class Sorted>
void append_matching_codes(const Sorted& sorted_ids, const Sorted& queries, Index offset,
                           std::vector<Code>& codes) {
  Index index = 0;
  for (const Index i : make_interruptible_range(queries.size())) {
    index = gallop_to_lower_bound(sorted_ids, index, queries[i]);
    const bool is_found = index < sorted_ids.size() && sorted_ids[index] == queries[i];
    codes.push_back(is_found ? static_cast<Code>(offset + index) : kNoCode);
  }
}

// Returns the number of integer magnitude bits that the host's numeric `type` represents exactly,
// or 0 for any other type.
int get_exact_bit_count(const std::string& type) {
  static const std::map<std::string, int> kExactBitsByType = {
      {"int8", 7},    {"int16", 15},  {"int32", 31},  {"int64", 63}, {"uint8", 8},
      {"uint16", 16}, {"uint32", 32}, {"uint64", 63}, {"float", 24}, {"double", 53}};
  const auto entry = kExactBitsByType.find(type);
  return entry == kExactBitsByType.end() ? 0 : entry->second;
}

bool can_represent(const std::string& type, std::int64_t id) {
  if (get_exact_bit_count(type) == 0 || (id < 0 && type[0] == 'u')) return false;
  return std::abs(id) >> get_exact_bit_count(type) == 0;
}

}  // namespace

std::optional<std::int64_t> parse_canonical_integer(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const std::string_view digits = text.substr(text[0] == '-' ? 1 : 0);
  if (digits.empty() || (digits[0] == '0' && text.size() > 1)) return std::nullopt;
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || is_missing(value)) {
    return std::nullopt;
  }
  return value;
}

std::uint64_t Dictionary::hash_id(Index code) const {
  if (code < numbers.size()) return hash_integer_id(numbers[code]);
  return hash_bytes(texts[code - numbers.size()]);
}

std::string Dictionary::format_id(Index code) const {
  if (code < numbers.size()) return std::to_string(numbers[code]);
  return std::string(texts[code - numbers.size()]);
}

Code Dictionary::find_code(std::string_view id) const {
  Dictionary query;
  if (const auto number = parse_canonical_integer(id)) {
    query.numbers = std::vector<std::int64_t>{*number};
  } else {
    query.texts = to_texts(std::vector<std::string_view>{id});
  }
  return find_codes(query).front();
}

bool Dictionary::has_usable_type() const {
  // uint64 ids above the int64 range are stored as text.
  if (size() == 0 || type.empty() || type == "text" || type == "uint64") return true;
  return texts.size() == 0 && (type == "bool" || get_exact_bit_count(type) > 0);
}

std::vector<Code> Dictionary::find_codes(const Dictionary& other) const {
  std::vector<Code> codes;
  codes.reserve(other.size());
  append_matching_codes(numbers, other.numbers, 0, codes);
  append_matching_codes(texts, other.texts, numbers.size(), codes);
  return codes;
}

Column Dictionary::to_column() const {
  Column ids(numbers);
  if (type == "text" || texts.size() > 0) {
    TextsBuilder builder;
    for (const std::int64_t number : make_interruptible_range(numbers))
      builder.add(std::to_string(number));
    for (const Index i : make_interruptible_range(texts.size())) builder.add(texts[i]);
    ids = builder.build();
  }
  ids.type = type;
  ids.is_categorical = is_categorical;
  return ids;
}

Column Dictionary::to_column(Array<Code> codes) const {
  Column ids = to_column();
  ids.codes = std::move(codes);
  return ids;
}

Dictionary filter_dictionary(const Dictionary& dictionary, const Mask& mask) {
  std::vector<Code> codes;
  for (const Index code : make_interruptible_range(dictionary.size())) {
    if (mask[code] != 0) codes.push_back(static_cast<Code>(code));
  }
  return take_ids(dictionary, codes);
}

Dictionary take_ids(const Dictionary& dictionary, std::span<const Code> codes) {
  std::vector<std::int64_t> numbers;
  TextsBuilder texts;
  for (const Code code : make_interruptible_range(codes)) {
    if (code < dictionary.numbers.size()) {
      numbers.push_back(dictionary.numbers[code]);
    } else {
      texts.add(dictionary.texts[code - dictionary.numbers.size()]);
    }
  }
  return {std::move(numbers), texts.build(), dictionary.type, dictionary.is_categorical};
}

Dictionary merge_dictionaries(const Dictionary& first, const Dictionary& second) {
  std::vector<std::int64_t> numbers;
  std::set_union(first.numbers.begin(), first.numbers.end(), second.numbers.begin(),
                 second.numbers.end(), std::back_inserter(numbers));
  const auto left = to_string_views(first.texts);
  const auto right = to_string_views(second.texts);
  std::vector<std::string_view> texts;
  std::set_union(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(texts));

  check_distinct_id_count(std::ssize(numbers) + std::ssize(texts));
  std::string type = first.type;
  if (type != second.type && type != "text") {
    if (!numbers.empty() &&
        !(can_represent(type, numbers.front()) && can_represent(type, numbers.back()))) {
      type = "int64";
    }
    if (!texts.empty()) type = "text";
  }
  return {std::move(numbers), to_texts(texts), type, first.is_categorical};
}

Dictionary merge_all_dictionaries(std::vector<Dictionary> dictionaries) {
  // Merges pairwise, so that each id is copied at most log2(n) times.
  for (Index stride = 1; stride < std::ssize(dictionaries); stride *= 2) {
    for (Index i = 0; i + stride < std::ssize(dictionaries); i += 2 * stride) {
      dictionaries[i] =
          merge_dictionaries(dictionaries[i], std::exchange(dictionaries[i + stride], {}));
    }
  }
  return dictionaries.empty() ? Dictionary() : dictionaries.front();
}

}  // namespace adsegment::inline table
