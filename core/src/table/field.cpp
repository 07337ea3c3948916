#include "table/field.hpp"

#include <cmath>
#include <type_traits>

#include "adsegment/common/error.hpp"
#include "adsegment/common/limits.hpp"
#include "common/buffer.hpp"
#include "common/format.hpp"
#include "common/memory.hpp"

namespace adsegment::inline table {
namespace {

bool is_valid_amount(double value) { return value >= 0 && value <= kMaxCount; }

void require_numeric_column(const Field& field) {
  if (field.column.type == "time")
    field.throw_column_error("it holds times. Give a column of numbers.");
  if (!field.column.is_text() || field.size() == 0) return;
  // Reports the first non-numeric value, which is what made a file reader infer a text column.
  Index row = 0;
  while (row < field.size() &&
         field.column.get_text(row).find_first_not_of("0123456789.-") == std::string_view::npos) {
    ++row;
  }
  row %= field.size();
  field.throw_row_error(
      row, quote_text(field.column.get_text(row)) + " is text. Convert the column to numbers.");
}

// Returns `field` as an array of `T`, after calling `validate_value(row, value)` on each row. A
// column that already is such an array is not copied.
template <class T, class Validate>
Array<T> convert_column(const Field& field, const Context& context,
                        const Validate& validate_value) {
  require_numeric_column(field);
  const Column& column = field.column;
  const Blocks blocks = make_even_blocks(field.size());
  const auto to_double = [](auto value) {
    return is_missing(value) ? kMissing : static_cast<double>(value);
  };
  if (const auto* typed_values = std::get_if<Array<T>>(&column.values);
      typed_values != nullptr && !column.codes) {
    for_each_index(context, blocks,
                   [&](Index row) { validate_value(row, to_double((*typed_values)[row])); });
    return *typed_values;
  }
  Buffer<T> converted(field.size());
  std::visit(
      [&](const auto& values) {
        if constexpr (!std::is_same_v<decltype(values), const Texts&>) {
          for_each_index(context, blocks, [&](Index row) {
            const Index value_index = column.get_value_index(row);
            const double value = value_index < 0 ? kMissing : to_double(values[value_index]);
            validate_value(row, value);
            converted[row] = static_cast<T>(value);
          });
        }
      },
      column.values);
  return converted;
}

[[noreturn]] void throw_invalid_value(const Field& field, Index row, double value,
                                      const std::string& expected) {
  std::string problem = format_number(value) + " is not a whole number";
  if (std::isnan(value)) {
    problem = "the value is missing";
  } else if (value < 0) {
    problem = format_number(value) + " is negative";
  } else if (value > kMaxCount) {
    problem = format_number(value) + " is above the limit of " + format_integer(kMaxCount);
  }
  field.throw_row_error(row, problem + ". Give " + expected + " of 0 or more, or remove the row.");
}

}  // namespace

void Field::throw_column_error(const std::string& problem) const {
  throw InputError(location + ": " + problem);
}

void Field::throw_row_error(Index row, const std::string& problem) const {
  const std::string row_description =
      describe_row ? describe_row(row) : "row " + std::to_string(row + 1);
  throw InputError(location + (row_description.empty() ? "" : ", " + row_description) + ": " +
                   problem);
}

void require_memory_for_rows(const Field& field, Index bytes_per_row) {
  require_memory(field.size(), bytes_per_row,
                 field.location + ": reading " + format_count(field.size(), "row"));
}

Array<std::int32_t> read_counts(const Field& field, const Context& context) {
  return convert_column<std::int32_t>(field, context, [&](Index row, double value) {
    if (!is_valid_amount(value) || static_cast<std::int32_t>(value) != value) {
      throw_invalid_value(field, row, value, "a whole number");
    }
  });
}

Array<double> read_amounts(const Field& field, const Context& context) {
  return convert_column<double>(field, context, [&](Index row, double value) {
    if (!is_valid_amount(value)) throw_invalid_value(field, row, value, "a number");
  });
}

Array<double> read_numbers(const Field& field, const Context& context) {
  return convert_column<double>(field, context, [](Index /*row*/, double /*value*/) {});
}

void validate_text(const Field& field, const Context& context) {
  validate_rows(
      field, context, [&](Index row) { return !is_valid_text(field.column.get_text(row)); },
      [](Index /*row*/) {
        return "the text is not valid UTF-8. Read the file again with its true encoding.";
      });
}

}  // namespace adsegment::inline table
