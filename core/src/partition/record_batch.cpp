#include "partition/record_batch.hpp"

#include <algorithm>

#include "adsegment/common/limits.hpp"
#include "common/hash.hpp"
#include "table/column_ops.hpp"

namespace adsegment::partition {
namespace {

Column concatenate_column(std::vector<RecordBatch>& batches, Index column_index) {
  Column column = batches.front().columns[column_index];
  std::visit(
      [&](auto& values) {
        using Values = std::decay_t<decltype(values)>;
        std::vector<Values> arrays;
        for (RecordBatch& batch : batches) {
          const Column batch_column = std::move(batch.columns[column_index]);
          if (!std::holds_alternative<Values>(batch_column.values) ||
              batch_column.type == "other") {
            column.type = "other";
            return;
          }
          arrays.push_back(std::get<Values>(batch_column.values));
        }
        values = concatenate_arrays(arrays);
      },
      column.values);
  return column;
}

template <class Number>
std::optional<std::uint64_t> hash_id_value(const Array<Number>& ids, Index value_index) {
  if (is_missing(ids[value_index])) return std::nullopt;
  if constexpr (std::is_floating_point_v<Number>) {
    // An inexact id is rejected later, when its partition validates the column.
    if (std::abs(ids[value_index]) > kMaxExactDouble) return std::nullopt;
  }
  return hash_integer_id(static_cast<std::int64_t>(ids[value_index]));
}

std::optional<std::uint64_t> hash_id_value(const Texts& ids, Index value_index) {
  if (ids[value_index].empty()) return std::nullopt;
  const auto number = parse_canonical_integer(ids[value_index]);
  return number ? hash_integer_id(*number) : hash_bytes(ids[value_index]);
}

// Hashes the values of `row`, not its index, so that a retried task assigns it to the same
// partition.
std::uint64_t hash_row(const RecordBatch& batch, Index row) {
  std::uint64_t hash = 0;
  for (const Column& column : batch.columns) {
    if (column.type == "other") continue;
    const double number = column.get_number(row);
    const std::string_view bytes(reinterpret_cast<const char*>(&number), sizeof(number));
    hash = combine_hash(hash, hash_bytes(column.is_text() ? column.get_text(row) : bytes));
  }
  return hash;
}

}  // namespace

RecordBatch concatenate_batches(std::vector<RecordBatch> batches, const Context& context) {
  RecordBatch combined{
      batches.front().table_name, std::vector<Column>(batches.front().columns.size()), {}};
  for_each_index(context, make_even_blocks(std::ssize(combined.columns), 1),
                 [&](Index column_index) {
                   combined.columns[column_index] = concatenate_column(batches, column_index);
                 });
  std::vector<Array<Index>> row_indices;
  row_indices.reserve(batches.size());
  for (const RecordBatch& batch : batches) row_indices.push_back(batch.row_indices);
  combined.row_indices = concatenate_arrays(row_indices);
  return combined;
}

Index get_hash_partition(std::uint64_t hash, Index partition_count) {
  return reduce_to_range(mix_bits(hash ^ salt_seed(0, Salt::kPartition)), partition_count);
}

Buffer<std::int32_t> assign_row_partitions(const Column& ids, const Dictionary& ungrouped_ids,
                                           Index partition_count, const Context& context) {
  std::vector<std::uint64_t> ungrouped_hashes(ungrouped_ids.size());
  for (Index code = 0; code < ungrouped_ids.size(); ++code)
    ungrouped_hashes[code] = ungrouped_ids.hash_id(code);
  std::sort(ungrouped_hashes.begin(), ungrouped_hashes.end());
  Buffer<std::int32_t> row_partitions(ids.size(), kAnyPartition);
  std::visit(
      [&](const auto& values) {
        for_each_index(context, make_even_blocks(ids.size()), [&](Index row) {
          if (ids.get_value_index(row) < 0) return;
          const auto hash = hash_id_value(values, ids.get_value_index(row));
          if (!hash) return;
          // std::count, unlike a binary search, has no branch to mispredict.
          constexpr Index kMaxLinearSearchSize = 16;
          const bool is_ungrouped =
              ungrouped_ids.size() <= kMaxLinearSearchSize
                  ? std::count(ungrouped_hashes.begin(), ungrouped_hashes.end(), *hash) > 0
                  : std::binary_search(ungrouped_hashes.begin(), ungrouped_hashes.end(), *hash);
          if (!is_ungrouped)
            row_partitions[row] =
                static_cast<std::int32_t>(get_hash_partition(*hash, partition_count));
        });
      },
      ids.values);
  return row_partitions;
}

void append_to_shuffle(ShuffleOutput<RecordBatch>& shuffle_output, const RecordBatch& batch,
                       Buffer<std::int32_t> row_partitions, Index partition_count,
                       const Context& context) {
  for_each_index(context, make_even_blocks(std::ssize(row_partitions)), [&](Index row) {
    if (row_partitions[row] != kAnyPartition) return;
    row_partitions[row] =
        static_cast<std::int32_t>(get_hash_partition(hash_row(batch, row), partition_count));
  });
  std::vector<Index> partition_sizes(partition_count);
  for (const std::int32_t partition : row_partitions) ++partition_sizes[partition];
  std::vector<Column> columns = batch.columns;
  if (!batch.row_indices.empty()) columns.emplace_back(batch.row_indices);
  const auto split_columns = map_blocks(
      context, make_even_blocks(std::ssize(columns), 1), [&](Block block, int /*worker*/) {
        return split_column(columns[block.begin], row_partitions, partition_sizes);
      });
  for (Index partition = 0; partition < partition_count; ++partition) {
    if (partition_sizes[partition] == 0) continue;
    RecordBatch partition_batch{batch.table_name, {}, {}};
    for (Index column_index = 0; column_index < std::ssize(batch.columns); ++column_index)
      partition_batch.columns.push_back(split_columns[column_index][partition]);
    if (!batch.row_indices.empty())
      partition_batch.row_indices = std::get<Array<Index>>(split_columns.back()[partition].values);
    shuffle_output.emplace_back(partition, std::move(partition_batch));
  }
}

}  // namespace adsegment::partition
