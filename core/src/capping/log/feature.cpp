#include "capping/log/feature.hpp"

#include <algorithm>
#include <cmath>

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "adsegment/common/limits.hpp"
#include "capping/log/take_rows.hpp"
#include "common/format.hpp"

namespace adsegment::capping {
namespace {

// Dictionary-encodes `feature.numbers`. Non-integer values get kNoCode.
Ids encode_integers(const Feature& feature, const Context& context) {
  Buffer<double> integers(feature.size());
  std::transform(feature.numbers.begin(), feature.numbers.end(), integers.begin(),
                 [](double number) { return is_integer(number) ? number : kMissing; });
  Ids ids = read_ids({std::move(integers), feature.name, {}}, context);
  ids.dictionary.type = feature.levels.type;
  return ids;
}

}  // namespace

bool is_integer(double number) {
  return std::abs(number) <= kMaxExactDouble && number == std::floor(number);
}

Feature Feature::take_rows(std::span<const Index> rows) const {
  return {name, levels, capping::take_rows(codes, rows), capping::take_rows(numbers, rows),
          is_categorical};
}

Column Feature::to_column() const { return numbers.empty() ? levels.to_column(codes) : numbers; }

Feature read_feature(const std::string& name, const Field& field, const Context& context) {
  const Column& column = field.column;
  Feature feature{
      name, {}, {}, {}, column.is_text() || column.is_categorical || column.type == "bool"};
  if (std::holds_alternative<Array<double>>(column.values) || column.type == "time") {
    Field untyped_field = field;
    untyped_field.column.type.clear();
    feature.numbers = read_numbers(untyped_field, context);
    feature.levels.type = "double";
    const auto& numbers = feature.numbers;
    // A categorical column with non-integer values is treated as numeric.
    feature.is_categorical = feature.is_categorical &&
                             std::all_of(numbers.begin(), numbers.end(),
                                         [](double x) { return is_integer(x) || is_missing(x); });
    return feature.is_categorical ? to_categorical(feature, context) : feature;
  }
  Ids ids = read_ids(field, context);
  feature.levels = std::move(ids.dictionary);
  feature.codes = std::move(ids.codes);
  return feature;
}

Feature concatenate_features(const Feature& first, const Feature& second) {
  const bool has_codes = first.numbers.empty() && second.numbers.empty();
  const Dictionary levels = merge_dictionaries(first.levels, second.levels);
  Buffer<Code> codes;
  Buffer<double> numbers;
  for (const Feature* source : {&first, &second}) {
    const std::vector<Code> code_map = levels.find_codes(source->levels);
    for (Index row = 0; row < source->size(); ++row) {
      if (has_codes) {
        codes.push_back(source->codes[row] < 0 ? kNoCode : code_map[source->codes[row]]);
      } else {
        numbers.push_back(source->get_number(row));
      }
    }
  }
  return {first.name, levels, std::move(codes), std::move(numbers),
          first.is_categorical && second.is_categorical};
}

Buffer<Code> recode_feature(const Dictionary& levels, const Feature& feature,
                            const Context& context) {
  Ids ids = feature.numbers.empty()
                ? Ids{feature.levels, {feature.codes.begin(), feature.codes.end()}}
                : encode_integers(feature, context);
  ids.recode(levels, context);
  return std::move(ids.codes);
}

Feature to_categorical(const Feature& feature, const Context& context) {
  if (feature.numbers.empty()) return feature;
  for (const double number : make_interruptible_range(feature.numbers)) {
    if (is_integer(number) || is_missing(number)) continue;
    throw InputError(quote_text(feature.name) + " cannot be a grouping key, since it contains " +
                     format_number(number) + ". Bin the column first.");
  }
  Ids ids = encode_integers(feature, context);
  return {feature.name, std::move(ids.dictionary), std::move(ids.codes), {}, true};
}

bool contains(const Strings& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool is_outcome(const std::string& name) {
  return name == "clicked" || name == "viewed" || name == "views";
}

void throw_outcome_as_feature(const std::string& name) {
  throw InputError(quote_text(name) +
                   " is an outcome, which is not known when a cap is set. Use features that are "
                   "known before a user's first impression of a campaign.");
}

}  // namespace adsegment::capping
