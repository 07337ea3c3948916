#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "adsegment/common/context.hpp"
#include "adsegment/table/column.hpp"
#include "common/parallel.hpp"

namespace adsegment::inline table {

// An input column with its source location, for error messages.
struct Field {
  Column column;
  // The prefix of error messages, for example: events, column "clicks"
  std::string location;
  // Optionally replaces the default "row 12" in error messages, for example for a matrix entry.
  std::function<std::string(Index)> describe_row;

  Index size() const { return column.size(); }
  [[noreturn]] void throw_column_error(const std::string& problem) const;
  [[noreturn]] void throw_row_error(Index row, const std::string& problem) const;
};

// Throws InputError if `field.size()` rows of `bytes_per_row` exceed the available memory.
void require_memory_for_rows(const Field& field, Index bytes_per_row);

// The following functions validate every row of `field` and throw at the first invalid row.

// Returns `field` as integers in [0, `kMaxCount`].
Array<std::int32_t> read_counts(const Field& field, const Context& context);
// Returns `field` as numbers in [0, `kMaxCount`].
Array<double> read_amounts(const Field& field, const Context& context);
// Returns `field` as unrestricted numbers, with NaN for missing values.
Array<double> read_numbers(const Field& field, const Context& context);
// Requires every row of `field` to be valid UTF-8.
void validate_text(const Field& field, const Context& context);

// Throws InputError with `describe_problem(row)` at the first row for which `is_invalid(row)`.
template <class IsInvalid, class DescribeProblem>
void validate_rows(const Field& field, const Context& context, const IsInvalid& is_invalid,
                   const DescribeProblem& describe_problem) {
  for_each_index(context, make_even_blocks(field.size()), [&](Index row) {
    if (is_invalid(row)) field.throw_row_error(row, describe_problem(row));
  });
}

}  // namespace adsegment::inline table
