#include "capping/log/take_rows.hpp"

#include <algorithm>

#include "adsegment/common/interrupt.hpp"

namespace adsegment::capping {
namespace {

Texts take_rows(const Texts& texts, std::span<const Index> rows) {
  TextsBuilder result;
  for (const Index row : make_interruptible_range(rows)) result.add(texts[row]);
  return result.build();
}

}  // namespace

Field take_rows(const Field& field, const Array<Index>& rows) {
  Field result = field;
  result.describe_row = [rows, format_row = field.describe_row](Index i) {
    return format_row ? format_row(rows[i]) : "row " + std::to_string(rows[i] + 1);
  };
  const Column& column = field.column;
  if (column.codes || std::any_of(rows.begin(), rows.end(), [](Index row) { return row < 0; })) {
    Buffer<std::int32_t> codes(rows.size());
    std::transform(rows.begin(), rows.end(), codes.begin(), [&](Index row) {
      return static_cast<std::int32_t>(row < 0 ? row : column.get_value_index(row));
    });
    result.column.codes = std::move(codes);
  } else {
    std::visit([&](const auto& values) { result.column.values = take_rows(values, rows); },
               column.values);
  }
  return result;
}

}  // namespace adsegment::capping
