// Row selection, splitting and concatenation of columns. Each operation copies the values.
#pragma once

#include <algorithm>
#include <vector>

#include "adsegment/table/column.hpp"
#include "common/buffer.hpp"
#include "common/parallel.hpp"

namespace adsegment::inline table {

// Returns `rows` of `column` without dictionary encoding, so the result retains no other values.
Column take_rows(const Column& column, std::span<const std::int32_t> rows);
Column take_rows(const Column& column, Block rows);

// Splits `column` in one pass. Row i goes to partition `row_partitions[i]`, and partition p must
// receive `partition_sizes[p]` rows.
std::vector<Column> split_column(const Column& column, const Buffer<std::int32_t>& row_partitions,
                                 const std::vector<Index>& partition_sizes);

template <class T>
Array<T> concatenate_arrays(const std::vector<Array<T>>& arrays) {
  Index size = 0;
  for (const Array<T>& array : arrays) size += array.size();
  Buffer<T> result(size);
  T* end = result.data();
  for (const Array<T>& array : arrays) end = std::copy(array.begin(), array.end(), end);
  return result;
}

Texts concatenate_arrays(const std::vector<Texts>& arrays);

}  // namespace adsegment::inline table
