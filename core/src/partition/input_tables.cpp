#include "partition/input_tables.hpp"

#include <algorithm>
#include <numeric>

#include "adsegment/common/error.hpp"
#include "adsegment/common/limits.hpp"
#include "partition/disk.hpp"
#include "table/column_ops.hpp"

namespace adsegment::partition {
namespace {

// Reading and sorting a partition needs about this multiple of the size of its rows.
constexpr Index kProcessingMemoryFactor = 5;
constexpr Index kPartitioningMemoryFactor = 3;
constexpr Index kSampleRowCount = 10'000;
constexpr Index kMaxChunkRows = Index{1} << 22;

// A TableSource over one partition's rows. Error messages identify rows as in the original table.
class RecordBatchSource : public TableSource {
 public:
  RecordBatchSource(TableMetadata metadata, RecordBatch batch)
      : metadata_(std::move(metadata)), batch_(std::move(batch)) {}

  Strings find_header(const Strings& /*expected_names*/) override { return metadata_.column_names; }

  Field read_field(Index column_index, const std::string& /*role*/,
                   const std::string& location) override {
    const std::vector<Index>& column_indices = metadata_.column_indices;
    const Index batch_column =
        std::find(column_indices.begin(), column_indices.end(), column_index) -
        column_indices.begin();
    Field field{{}, location, make_row_formatter()};
    field.column.type = "other";
    if (batch_column < std::ssize(column_indices)) field.column = batch_.columns[batch_column];
    return field;
  }

 private:
  std::function<std::string(Index)> make_row_formatter() const {
    if (!batch_.row_indices.empty()) {
      return [files = metadata_.file_rows, rows = batch_.row_indices](Index i) {
        return files.describe_row(rows[i]);
      };
    }
    if (metadata_.key_column < 0) return {};
    return [name = metadata_.column_names[metadata_.column_indices[metadata_.key_column]],
            ids = batch_.columns[metadata_.key_column]](Index i) {
      if (ids.is_text() ? ids.get_text(i).empty() : is_missing(ids.get_number(i))) {
        return "a row with no " + quote_text(name);
      }
      const auto* integer_ids = std::get_if<Array<std::int64_t>>(&ids.values);
      const std::string number = integer_ids != nullptr ? std::to_string((*integer_ids)[i])
                                                        : format_number(ids.get_number(i));
      return "a row whose " + quote_text(name) + " is " +
             (ids.is_text() ? quote_text(ids.get_text(i)) : number);
    };
  }

  TableMetadata metadata_;
  RecordBatch batch_;
};

Frames build_frames(const std::vector<TableMetadata>& table_metadata,
                    std::vector<RecordBatch> batches, const Context& context) {
  std::map<std::string, std::vector<RecordBatch>> batches_by_table;
  for (const TableMetadata& metadata : table_metadata)
    batches_by_table[metadata.broadcast_batch.table_name] = {metadata.broadcast_batch};
  for (RecordBatch& batch : batches)
    batches_by_table.at(batch.table_name).push_back(std::move(batch));
  Frames frames;
  for (const TableMetadata& metadata : table_metadata) {
    const std::string& table_name = metadata.broadcast_batch.table_name;
    const RecordBatch& combined = frames.batches[table_name] =
        concatenate_batches(std::move(batches_by_table[table_name]), context);
    frames.frames[table_name] = {{}, {}, std::make_shared<RecordBatchSource>(metadata, combined)};
  }
  return frames;
}

ShuffleOutput<RecordBatch> partition_batch(RecordBatch batch, const std::string& table_name,
                                           Index key_column, const Dictionary& ungrouped_ids,
                                           Index partition_count, const Context& context) {
  batch.table_name = table_name;
  if (batch.columns[key_column].type == "other") {
    throw InputError(table_name + " has ids that cannot be read. Convert them to text.");
  }
  ShuffleOutput<RecordBatch> shuffle_output;
  append_to_shuffle(
      shuffle_output, batch,
      assign_row_partitions(batch.columns[key_column], ungrouped_ids, partition_count, context),
      partition_count, context);
  return shuffle_output;
}

// Reads one input table in chunks and hash-partitions its rows.
class TablePartitioner {
 public:
  TablePartitioner(const PartitionSpec& spec, const Context& context) : reader_(spec.reader) {
    metadata_.column_names = reader_.get_column_names();
    for (Index column_index = 0; column_index < std::ssize(metadata_.column_names);
         ++column_index) {
      const std::string role = reader_.get_column_role(column_index);
      const auto contains_name = [](const Strings& names, const std::string& name) {
        return std::find(names.begin(), names.end(), name) != names.end();
      };
      if (role.empty() ? spec.extra_columns && !contains_name(*spec.extra_columns,
                                                              metadata_.column_names[column_index])
                       : contains_name(spec.skipped_roles, role)) {
        continue;
      }
      if (!role.empty() && role == spec.key_role)
        metadata_.key_column = std::ssize(metadata_.column_indices);
      metadata_.column_indices.push_back(column_index);
    }
    if (!spec.key_role.empty() && metadata_.key_column < 0)
      reader_.read_required_field(spec.key_role);
    metadata_.broadcast_batch = read_batch({0, 0});
    metadata_.file_rows = reader_.get_file_rows();
    if (spec.key_role.empty()) metadata_.broadcast_batch = read_all_rows(context);
  }

  const TableMetadata& get_metadata() const { return metadata_; }
  bool is_broadcast() const { return metadata_.key_column < 0; }

  // Estimates the serialised size of a row, including its index, from the first `kSampleRowCount`
  // rows.
  Index estimate_bytes_per_row() const {
    const Blocks sample_chunks = metadata_.file_rows.make_chunks(kSampleRowCount);
    if (sample_chunks.empty()) return 1;
    Index sample_bytes = 0;
    for (const auto& [key, array] : to_record(read_batch(sample_chunks.front())).arrays)
      sample_bytes += array.size();
    // The second bound stops the archive keys from inflating the estimate for a short table.
    return std::min<Index>(sample_bytes / sample_chunks.front().end + 1,
                           sample_bytes / kSampleRowCount + 1'000);
  }

  Index estimate_total_bytes() const {
    return is_broadcast() ? 0
                          : estimate_bytes_per_row() * metadata_.file_rows.get_total_row_count();
  }

  Dataset partition_table(Partitioning partitioning, const Dictionary& ungrouped_ids,
                          const Context& context) const {
    const Frame& frame = reader_.get_frame();
    if (partitioning.backend == Partitioning::Backend::kCluster) {
      if (frame.partitioning.backend != partitioning.backend) {
        throw InputError(
            reader_.get_table_name() +
            " is not on the cluster with the other tables. Give it as a Spark DataFrame.");
      }
      return steps::make_job<"partition.partition_batch", partition_batch>(
                 1, Partitioned<RecordBatch>(partitioning, {}), reader_.get_table_name(),
                 metadata_.key_column, ungrouped_ids, partitioning.partition_count)
          .partition_table(frame.argument_name, metadata_.column_indices, context);
    }
    const Index max_chunk_rows = partitioning.memory_limit == 0
                                     ? kMaxChunkRows
                                     : partitioning.get_working_memory() /
                                               kPartitioningMemoryFactor /
                                               estimate_bytes_per_row() +
                                           1;
    const Blocks chunks = metadata_.file_rows.make_chunks(std::min(max_chunk_rows, kMaxChunkRows));
    const auto emit_batches = [&](const Emit& emit) {
      for (const Block chunk : chunks) {
        steps::emit_result(
            partition_batch(read_batch(chunk), reader_.get_table_name(), metadata_.key_column,
                            ungrouped_ids, partitioning.partition_count, context),
            0, emit);
        context.advance_progress(1 / static_cast<double>(chunks.size()));
      }
    };
    return disk::write_dataset(emit_batches, context);
  }

 private:
  RecordBatch read_batch(Block rows) const {
    RecordBatch batch{reader_.get_table_name(), {}, {}};
    for (const Index column_index : metadata_.column_indices) {
      const Column column = reader_.read_rows(column_index, rows);
      batch.columns.push_back(column.codes ? take_rows(column, Block{0, column.size()}) : column);
    }
    Buffer<Index> row_indices(rows.end - rows.begin);
    std::iota(row_indices.begin(), row_indices.end(), rows.begin);
    batch.row_indices = std::move(row_indices);
    return batch;
  }

  RecordBatch read_all_rows(const Context& context) const {
    std::vector<RecordBatch> batches{metadata_.broadcast_batch};
    for (const Block chunk : metadata_.file_rows.make_chunks(kMaxRows))
      batches.push_back(read_batch(chunk));
    return concatenate_batches(std::move(batches), context);
  }

  TableReader reader_;
  TableMetadata metadata_;
};

}  // namespace

std::optional<Frame> Frames::find_frame(const std::string& table_name) const {
  return frames.contains(table_name) ? std::optional(frames.at(table_name)) : std::nullopt;
}

InputTables::InputTables(std::map<std::string, Frame> frames,
                         std::optional<Partitioning> required_partitioning)
    : local_value{std::move(frames), {}} {
  for (const auto& [name, frame] : local_value.frames) {
    const Partitioning& requested = frame.partitioning;
    partitioning.backend = std::max(partitioning.backend, requested.backend);
    partitioning.partition_count =
        std::max(partitioning.partition_count, requested.partition_count);
    if (requested.memory_limit > 0 &&
        (partitioning.memory_limit == 0 || requested.memory_limit < partitioning.memory_limit)) {
      partitioning.memory_limit = requested.memory_limit;
    }
  }
  if (required_partitioning && partitioning.backend == Partitioning::Backend::kCluster &&
      required_partitioning->backend != partitioning.backend) {
    throw InputError("The log is not on the cluster, so its other tables cannot be. Collect them.");
  }
  partitioning = required_partitioning.value_or(partitioning);
}

void InputTables::partition_tables(const std::vector<PartitionSpec>& specs,
                                   const Dictionary& ungrouped_ids,
                                   const std::function<void(const Frames&)>& validate_frames,
                                   const Context& context) {
  std::vector<TablePartitioner> partitioners;
  partitioners.reserve(specs.size());
  for (const PartitionSpec& spec : specs)
    table_metadata.push_back(partitioners.emplace_back(spec, context).get_metadata());
  if (validate_frames) validate_frames(build_frames(table_metadata, {}, context));
  if (partitioning.partition_count == 0) {
    Index total_bytes = 0;
    for (const TablePartitioner& partitioner : partitioners)
      total_bytes += partitioner.estimate_total_bytes();
    partitioning.partition_count =
        std::min(total_bytes / (partitioning.get_working_memory() / kProcessingMemoryFactor) + 1,
                 Partitioning::kMaxPartitions);
  }
  const Context table_context =
      context.make_subcontext(1 / static_cast<double>(partitioners.size()));
  for (const TablePartitioner& partitioner : partitioners) {
    if (!partitioner.is_broadcast())
      datasets.push_back(partitioner.partition_table(partitioning, ungrouped_ids, table_context));
  }
  local_value = {};
}

void InputTables::add_to_job(JobBuilder& job) const {
  job.add_argument(table_metadata);
  job.add_argument(std::ssize(datasets));
  for (const Dataset& dataset : datasets) job.add_input(dataset);
}

Frames InputTables::from_task_input(TaskInput& task_input) {
  const auto received_metadata = task_input.take_argument<std::vector<TableMetadata>>();
  std::vector<RecordBatch> batches;
  for (auto remaining_input_count = task_input.take_argument<Index>(); remaining_input_count > 0;
       --remaining_input_count) {
    for (RecordBatch& batch : ShuffleInput<RecordBatch>::from_task_input(task_input))
      batches.push_back(std::move(batch));
  }
  return build_frames(received_metadata, std::move(batches), task_input.get_context());
}

}  // namespace adsegment::partition
