// Row selection by index.
#pragma once

#include "adsegment/common/interrupt.hpp"
#include "common/buffer.hpp"
#include "table/field.hpp"

namespace adsegment::capping {

// Returns the elements of `values` at `rows`, or an empty array if `values` is empty.
template <class T>
Array<T> take_rows(const Array<T>& values, std::span<const Index> rows) {
  if (values.empty()) return {};
  Buffer<T> result(std::ssize(rows));
  for (const Index i : make_interruptible_range(std::ssize(rows))) result[i] = values[rows[i]];
  return result;
}

// A negative index in `rows` yields a missing value. Error messages use the original row numbers of
// `field`.
Field take_rows(const Field& field, const Array<Index>& rows);

}  // namespace adsegment::capping
