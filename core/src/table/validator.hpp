// Declarative checks of stored state. A struct lists its checks after its visit_fields():
//
//   void validate_fields(const Validator& validator) const {
//     validator.check_length("totals", totals.size(), alpha.size(), "k");
//   }
//
// serialization::unpack_object() calls it after validating the struct's members. It runs on every
// call into the core, so scan a large array only if a wrong element could index out of bounds,
// prevent termination or size an allocation.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <type_traits>

#include "adsegment/common/error.hpp"
#include "adsegment/common/limits.hpp"
#include "adsegment/table/texts.hpp"
#include "common/simd.hpp"

namespace adsegment::inline table {

struct InvalidStateError : InputError {
  using InputError::InputError;
};

// Throws InvalidStateError with the message "Invalid `subject`: `problem`." and the remedy.
[[noreturn]] void throw_invalid_state(std::string_view subject, const std::string& problem);

// Each check throws InvalidStateError on failure. `key` is the member's key in visit_fields(), and
// bounds are inclusive. NaN is outside every range.
class Validator {
 public:
  // `subject` names the object in messages, as in: lda_model in "m.adseg". It is not copied.
  explicit Validator(std::string_view subject, std::string prefix = "")
      : subject_(subject), prefix_(std::move(prefix)) {}

  // Returns a validator for the members of the struct stored under `key`.
  Validator enter_member(const std::string& key) const {
    return Validator(subject_, prefix_ + key + ".");
  }

  // `problem` completes a sentence that starts with `key`, such as "is missing".
  [[noreturn]] void throw_error(std::string_view key, std::string_view problem) const;

  void check_condition(std::string_view key, bool is_valid, std::string_view problem) const {
    if (!is_valid) throw_error(key, problem);
  }
  // `expected_name` is the origin of `expected`, such as "k".
  void check_length(std::string_view key, Index length, Index expected,
                    std::string_view expected_name) const;
  void check_length_range(std::string_view key, Index length, Index min, Index max) const;
  // Requires a value in [0, kMaxExactDouble], so that sums of counts cannot overflow.
  void check_count(std::string_view key, Index count) const;
  // Requires `offsets` to run from 0 to `item_count` without decreasing.
  void check_offsets(std::string_view key, const Array<Index>& offsets, Index item_count) const;
  // Require UTF-8 without NUL. The offsets of `texts` must be valid.
  void check_text(std::string_view key, std::string_view text) const;
  void check_texts(std::string_view key, const Texts& texts) const;

  // Checks a number or an enumerator.
  template <class T>
  void check_range(std::string_view key, T value, std::type_identity_t<T> min,
                   std::type_identity_t<T> max) const {
    if (value >= min && value <= max) return;
    throw_range_error(key, static_cast<double>(value), static_cast<double>(min),
                      static_cast<double>(max));
  }

  // Checks each of `values`. `T` must be able to represent both bounds.
  template <class T, class Min, class Max>
  void check_range(std::string_view key, const Array<T>& values, Min min, Max max) const {
    const auto low = static_cast<T>(min);
    const auto high = static_cast<T>(max);
    const Index index = find_invalid_index(
        values.size(),
        [data = values.data(), low, high](Index i) { return data[i] >= low && data[i] <= high; });
    if (index < values.size()) check_range<T>(format_element(key, index), values[index], low, high);
  }

  // Requires `is_valid(element)` for each of `values`. `expected` describes a valid element.
  template <class T, class Predicate>
  void check_elements(std::string_view key, const Array<T>& values, const Predicate& is_valid,
                      std::string_view expected) const {
    const Index index = find_invalid_index(
        values.size(), [data = values.data(), is_valid](Index i) { return is_valid(data[i]); });
    if (index < values.size())
      throw_error(format_element(key, index), "is out of range, expected " + std::string(expected));
  }

  // Requires `is_ordered(values[i], values[i + 1])`. The default is strictly ascending order.
  template <class Values, class Compare = std::less<>>
  void check_sorted(std::string_view key, const Values& values, Compare is_ordered = {}) const {
    const Index index = find_invalid_index(
        std::ssize(values) - 1, [&](Index i) { return is_ordered(values[i], values[i + 1]); });
    if (index < std::ssize(values) - 1)
      throw_error(format_element(key, index + 1), "is out of order, expected ascending values");
  }

 private:
  // Returns the first index for which `is_valid` is false, or `count` if there is none.
  template <class Predicate>
  static Index find_invalid_index(Index count, const Predicate& is_valid) {
    const auto is_valid_block = [&, level = get_simd_level()](Block block) {
      // The loop has no early exit, so that it is vectorised.
      return dispatch_simd(level, [&] {
        unsigned char has_failure = 0;
        for (Index i = block.begin; i < block.end; ++i) has_failure |= is_valid(i) ? 0 : 1;
        return has_failure == 0;
      });
    };
    if (are_all_blocks_valid(count, is_valid_block)) return count;
    Index index = 0;
    while (index < count && is_valid(index)) ++index;
    return index;
  }

  // Tests the blocks of [0, `count`) on the threads of the current context, if there is one.
  static bool are_all_blocks_valid(Index count, const std::function<bool(Block)>& is_valid_block);
  static std::string format_element(std::string_view key, Index index);
  [[noreturn]] void throw_range_error(std::string_view key, double value, double min,
                                      double max) const;

  std::string_view subject_;
  std::string prefix_;
};

}  // namespace adsegment::inline table
