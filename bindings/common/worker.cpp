#include "bindings/common/worker.hpp"

#include "api/inputs.hpp"
#include "partition/record_batch.hpp"
#include "serialization/archive_file.hpp"

namespace adsegment::bindings {
namespace {

partition::Records decode_records(const Column& column) {
  partition::Records records;
  for (Index row = 0; row < column.size(); ++row)
    records.push_back(serialization::from_bytes(column.get_text(row), "A partial result"));
  return records;
}

std::vector<partition::Records> decode_inputs(const Arguments& arguments) {
  std::vector<partition::Records> inputs;
  if (const auto* rows = arguments.find<Frame>("rows")) {
    partition::RecordBatch batch;
    for (Index index = 0; index < std::ssize(rows->names); ++index)
      batch.columns.push_back(rows->fetch_column(index));
    inputs.push_back({partition::to_record(batch)});
  }
  while (const auto* input = arguments.find<Column>("input." + std::to_string(inputs.size())))
    inputs.push_back(decode_records(*input));
  return inputs;
}

}  // namespace

Result run_task(const Parser& parser) {
  std::vector<Index> destinations;
  TextsBuilder records;
  const auto emit_record = [&](Index destination, const serialization::Archive& record) {
    destinations.push_back(destination);
    records.add(serialization::to_bytes(record));
  };
  const Field task = api::make_scalar_field("task", parser.parse("task", As<Column>()));
  partition::run_task(decode_records(task.column).front(),
                      parser.parse("partition", As<Index>(), IntegerRange{0, kMaxExactDouble}),
                      decode_inputs(parser.get_arguments()), emit_record, parser.get_context());
  Column bytes(records.build());
  bytes.type = "bytes";
  return Table().add_column("partition", std::move(destinations)).add_column("record", bytes);
}

Result compute_partition(const Parser& parser) {
  const auto table = parser.parse("table", As<partition::PartitionedTable>());
  const IntegerRange range{0, table.job.partitioning.partition_count - 1};
  return table.compute_partition(parser.parse("partition", As<Index>(), range),
                                 decode_inputs(parser.get_arguments()), parser.get_context());
}

}  // namespace adsegment::bindings
