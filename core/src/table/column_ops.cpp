#include "table/column_ops.hpp"

#include <numeric>

namespace adsegment::inline table {
namespace {

using RowIndices = std::span<const std::int32_t>;

template <class T>
T get_row_value(const Array<T>& values, const Column& column, Index row) {
  constexpr T kMissingValue = std::numeric_limits<T>::has_quiet_NaN
                                  ? std::numeric_limits<T>::quiet_NaN()
                                  : std::numeric_limits<T>::min();
  const Index value_index = column.get_value_index(row);
  return value_index < 0 ? kMissingValue : values[value_index];
}

template <class T>
Array<T> take_values(const Array<T>& values, const Column& column, RowIndices rows) {
  Buffer<T> selected(std::ssize(rows));
  for (Index i = 0; i < std::ssize(rows); ++i) selected[i] = get_row_value(values, column, rows[i]);
  return selected;
}

Texts take_values(const Texts& /*values*/, const Column& column, RowIndices rows) {
  TextsBuilder selected;
  for (const std::int32_t row : rows) selected.add(column.get_text(row));
  return selected.build();
}

template <class T>
void split_values(const Array<T>& values, const Column& column,
                  const Buffer<std::int32_t>& row_partitions,
                  const std::vector<Index>& partition_sizes, std::vector<Column>& partitions) {
  std::vector<Buffer<T>> selected(partition_sizes.begin(), partition_sizes.end());
  std::vector<T*> write_cursors(partition_sizes.size());
  for (Index partition = 0; partition < std::ssize(write_cursors); ++partition)
    write_cursors[partition] = selected[partition].data();
  for (Index row = 0; row < std::ssize(row_partitions); ++row) {
    *write_cursors[row_partitions[row]]++ = get_row_value(values, column, row);
  }
  for (Index partition = 0; partition < std::ssize(write_cursors); ++partition) {
    partitions[partition].values = Array<T>(std::move(selected[partition]));
  }
}

void split_values(const Texts& /*values*/, const Column& column,
                  const Buffer<std::int32_t>& row_partitions,
                  const std::vector<Index>& partition_sizes, std::vector<Column>& partitions) {
  std::vector<TextsBuilder> selected(partition_sizes.size());
  for (Index row = 0; row < std::ssize(row_partitions); ++row)
    selected[row_partitions[row]].add(column.get_text(row));
  for (Index partition = 0; partition < std::ssize(selected); ++partition)
    partitions[partition].values = selected[partition].build();
}

}  // namespace

Column take_rows(const Column& column, RowIndices rows) {
  if (column.type == "other") return column;
  Column selected = column;
  selected.codes.reset();
  std::visit([&](const auto& values) { selected.values = take_values(values, column, rows); },
             column.values);
  return selected;
}

Column take_rows(const Column& column, Block rows) {
  Buffer<std::int32_t> row_indices(rows.end - rows.begin);
  std::iota(row_indices.begin(), row_indices.end(), static_cast<std::int32_t>(rows.begin));
  return take_rows(column, RowIndices(row_indices.data(), std::ssize(row_indices)));
}

std::vector<Column> split_column(const Column& column, const Buffer<std::int32_t>& row_partitions,
                                 const std::vector<Index>& partition_sizes) {
  std::vector<Column> partitions(partition_sizes.size(), take_rows(column, RowIndices()));
  if (column.type == "other") return partitions;
  std::visit(
      [&](const auto& values) {
        split_values(values, column, row_partitions, partition_sizes, partitions);
      },
      column.values);
  return partitions;
}

Texts concatenate_arrays(const std::vector<Texts>& arrays) {
  TextsBuilder builder;
  for (const Texts& texts : arrays) {
    for (Index i = 0; i < texts.size(); ++i) builder.add(texts[i]);
  }
  return builder.build();
}

}  // namespace adsegment::inline table
