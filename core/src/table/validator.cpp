#include "table/validator.hpp"

#include "adsegment/common/interrupt.hpp"
#include "common/format.hpp"
#include "common/parallel.hpp"

namespace adsegment::inline table {

void throw_invalid_state(std::string_view subject, const std::string& problem) {
  throw InvalidStateError("Invalid " + std::string(subject) + ": " + problem +
                          ". Restore it from a copy, or create it again.");
}

void Validator::throw_error(std::string_view key, std::string_view problem) const {
  throw_invalid_state(subject_, "`" + prefix_ + std::string(key) + "` " + std::string(problem));
}

void Validator::throw_range_error(std::string_view key, double value, double min,
                                  double max) const {
  const std::string bounds = "from " + format_number(min) + " to " + format_number(max);
  throw_error(key, "is " + format_number(value) + ", expected " +
                       (min == max ? format_number(min) : "a value " + bounds));
}

void Validator::check_length(std::string_view key, Index length, Index expected,
                             std::string_view expected_name) const {
  if (length == expected) return;
  throw_error(key, "has length " + format_integer(length) + ", expected " +
                       std::string(expected_name) + " = " + format_integer(expected));
}

void Validator::check_length_range(std::string_view key, Index length, Index min, Index max) const {
  if (length >= min && length <= max) return;
  throw_error(key, "has length " + format_integer(length) + ", expected a length from " +
                       format_integer(min) + " to " + format_integer(max));
}

void Validator::check_count(std::string_view key, Index count) const {
  check_range(key, count, 0, kMaxExactDouble);
}

void Validator::check_offsets(std::string_view key, const Array<Index>& offsets,
                              Index item_count) const {
  check_condition(key, !offsets.empty(), "is empty, expected at least one offset");
  const Index last = offsets.size() - 1;
  check_range(format_element(key, 0), offsets[0], 0, 0);
  check_range(format_element(key, last), offsets[last], item_count, item_count);
  check_sorted(key, offsets, std::less_equal<>());
}

void Validator::check_text(std::string_view key, std::string_view text) const {
  check_condition(key, is_valid_text(text), "is not valid text, expected UTF-8 without NUL");
}

void Validator::check_texts(std::string_view key, const Texts& texts) const {
  const auto is_ascii = [bytes = texts.items.data()](Index i) {
    return static_cast<signed char>(bytes[i]) > 0;
  };
  if (find_invalid_index(texts.items.size(), is_ascii) == texts.items.size()) return;
  const Index index =
      find_invalid_index(texts.size(), [&](Index i) { return is_valid_text(texts[i]); });
  if (index < texts.size()) check_text(format_element(key, index), texts[index]);
}

bool Validator::are_all_blocks_valid(Index count,
                                     const std::function<bool(Block)>& is_valid_block) {
  const Context* context = get_current_context();
  if (context == nullptr || count <= kRowsPerBlock) return is_valid_block({0, count});
  return sum_blocks(*context, make_even_blocks(count), [&](Block block, int /*worker*/) {
           return is_valid_block(block) ? 0 : 1;
         }) == 0;
}

std::string Validator::format_element(std::string_view key, Index index) {
  return std::string(key) + "[" + std::to_string(index) + "]";
}

}  // namespace adsegment::inline table
