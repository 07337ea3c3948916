#pragma once

#include <string>

#include "common/format.hpp"
#include "table/ids.hpp"

namespace adsegment::capping {

constexpr const char* kSegmentFeature = "segment";

// An attribute of each user-campaign pair, as of the pair's first impression.
struct Feature {
  std::string name;
  // Integers, booleans and text are stored as `codes` into `levels`. Floating-point values are
  // stored in `numbers`, and `codes` is then empty.
  Dictionary levels;
  Array<Code> codes;
  Array<double> numbers;
  // Whether the values are nominal, regardless of their cardinality.
  bool is_categorical = false;

  Index size() const { return codes.size() + numbers.size(); }
  // Returns the value at `row`, or NaN if missing. Requires a numeric feature.
  double get_number(Index row) const {
    if (codes.empty()) return numbers[row];
    const Code code = codes[row];
    const bool is_number = code >= 0 && code < levels.numbers.size();
    return is_number ? static_cast<double>(levels.numbers[code]) : kMissing;
  }
  Feature take_rows(std::span<const Index> rows) const;
  Column to_column() const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("name", self.name);
    visit("levels", self.levels);
    visit("codes", self.codes);
    visit("numbers", self.numbers);
    visit("is_label", self.is_categorical);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_range("codes", codes, kNoCode, levels.size() - 1);
    validator.check_condition("numbers", numbers.empty() || (codes.empty() && !is_categorical),
                              "is not empty, but the feature has codes or is categorical");
  }
};

using Features = std::vector<Feature>;

Feature read_feature(const std::string& name, const Field& field, const Context& context);

// Returns the rows of `first` followed by the rows of `second`.
Feature concatenate_features(const Feature& first, const Feature& second);

// Returns the code in `levels` of each row of `feature`, or kNoCode if the value is not in
// `levels`.
Buffer<Code> recode_feature(const Dictionary& levels, const Feature& feature,
                            const Context& context);

// Returns `feature` dictionary-encoded. Throws InputError if `feature` has a non-integer number.
Feature to_categorical(const Feature& feature, const Context& context);

// Returns whether `number` is an integer of magnitude at most kMaxExactDouble.
bool is_integer(double number);

// Returns whether `name` is an outcome column, which is unknown when a cap is set.
bool is_outcome(const std::string& name);
[[noreturn]] void throw_outcome_as_feature(const std::string& name);

bool contains(const Strings& names, const std::string& name);

}  // namespace adsegment::capping
