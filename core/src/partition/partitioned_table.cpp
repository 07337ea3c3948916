#include "partition/partitioned_table.hpp"

#include "adsegment/common/error.hpp"
#include "partition/record_batch.hpp"
#include "serialization/fingerprint.hpp"
#include "table/column_ops.hpp"
#include "table/table_source.hpp"

namespace adsegment::partition {
namespace {

constexpr const char* kChecksumKey = "checksum:i64";

Emit make_table_sink(Table& table) {
  return [&](Index /*partition*/, const serialization::Archive& record) {
    table = from_record<Table>(record);
  };
}

// A TableSource that presents each partition as one file.
class PartitionSource : public TableSource {
 public:
  PartitionSource(PartitionedTable table, Context context)
      : table_(std::move(table)), context_(std::move(context)) {}

  Strings find_header(const Strings& /*expected_names*/) override {
    Strings names;
    for (const auto& [name, column] : load_partition(0).get_columns()) names.push_back(name);
    return names;
  }

  Field read_field(Index column_index, const std::string& /*role*/,
                   const std::string& location) override {
    std::vector<RecordBatch> batches;
    for (Index i = 0; i < table_.job.partitioning.partition_count; ++i) {
      const Column& column = load_partition(i).get_columns()[column_index].second;
      batches.push_back({"", {take_rows(column, Block{0, column.size()})}, {}});
    }
    return {concatenate_batches(std::move(batches), context_).columns.front(), location, {}};
  }

  Column read_rows(Index column_index, const std::string& /*role*/, const std::string& /*location*/,
                   Block rows) override {
    const auto [file, file_rows] = get_file_rows().locate_chunk(rows);
    return take_rows(load_partition(file).get_columns()[column_index].second, file_rows);
  }

  FileRows get_file_rows() override {
    for (Index i = std::ssize(file_rows_.row_counts); i < table_.job.partitioning.partition_count;
         ++i) {
      file_rows_.paths.push_back("partition " + std::to_string(i + 1));
      file_rows_.row_counts.push_back(load_partition(i).get_row_count());
    }
    return file_rows_;
  }

 private:
  const Table& load_partition(Index i) {
    if (std::exchange(cached_partition_, i) != i)
      cached_table_ = table_.read_partition(i, context_.make_subcontext(0));
    return cached_table_;
  }

  PartitionedTable table_;
  Context context_;
  FileRows file_rows_;
  Index cached_partition_ = -1;
  Table cached_table_;
};

}  // namespace

PartitionedTable PartitionedTable::from_job(Job job) {
  const std::vector<std::uint64_t> checksum{serialization::compute_fingerprint(job)};
  job.task.arrays[kChecksumKey] = Array<std::uint64_t>(checksum).reinterpret<char>();
  return {std::move(job)};
}

void PartitionedTable::validate_fields(const Validator& validator) const {
  Job original_job = job;
  const auto stored = original_job.task.arrays.extract(kChecksumKey);
  if (stored.empty()) {
    Strings datasets;
    for (const Dataset& dataset : job.inputs) datasets.push_back(dataset.name);
    validator.throw_error("job.task", "has no checksum, so the table of " +
                                          format_quoted_list(datasets) +
                                          " is corrupt or from an earlier release");
  }
  const Array<char> expected = from_job(std::move(original_job)).job.task.arrays.at(kChecksumKey);
  validator.check_condition(
      "job",
      std::equal(expected.begin(), expected.end(), stored.mapped().begin(), stored.mapped().end()),
      "does not match its checksum");
}

Table PartitionedTable::read_partition(Index partition, const Context& context) const {
  if (job.partitioning.backend != Partitioning::Backend::kDisk) {
    throw InputError("The table is on a cluster. Use the functions of adsegment.spark.");
  }
  Table table;
  job.run_partition(partition, make_table_sink(table), context);
  return table;
}

Table PartitionedTable::compute_partition(Index partition, std::vector<Records> inputs,
                                          const Context& context) const {
  Table table;
  run_task(job.task, partition, std::move(inputs), make_table_sink(table), context);
  return table;
}

Frame PartitionedTable::to_frame(const Context& context) const {
  return {{}, {}, std::make_shared<PartitionSource>(*this, context), job.partitioning};
}

}  // namespace adsegment::partition
