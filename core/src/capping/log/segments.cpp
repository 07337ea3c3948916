#include "capping/log/segments.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "evaluation/external_labels.hpp"
#include "partition/input_tables.hpp"

namespace adsegment::capping {
namespace {

evaluation::ExternalLabels read_user_segments(const ImpressionLog& log,
                                              const partition::Frames& frames,
                                              const ColumnMap& columns, const Context& context) {
  const TableReader reader = evaluation::make_segments_reader(frames["segments"], columns);
  TableReader::validate_column_map(columns, {&reader});
  return evaluation::read_labels(reader, log.users, log.pairs.offsets, {}, context);
}

ImpressionLog add_partition_segments(ImpressionLog log,
                                     const evaluation::ExternalLabels& user_segments,
                                     const Context& /*context*/) {
  Buffer<Code> codes(log.get_pair_count());
  for (Index user = 0; user < log.pairs.size(); ++user) {
    const Block pairs = log.get_pair_range(user);
    std::fill(codes.begin() + pairs.begin, codes.begin() + pairs.end,
              user_segments.labels[user] - 1);
  }
  log.features.push_back(
      {kSegmentFeature, user_segments.summary.names, std::move(codes), {}, true});
  return log;
}

}  // namespace

PartitionedLog add_segment_feature(PartitionedLog log, const Frame& segments,
                                   const ColumnMap& columns, const Context& context) {
  if (contains(log.summary.features, kSegmentFeature)) {
    throw InputError(
        "The log already has a feature \"segment\". Omit `segments`, or rename that column.");
  }
  const Context step = context.make_subcontext(0);
  partition::InputTables tables({{"segments", segments}}, log.partitions.partitioning);
  if (!tables.partitioning.is_in_memory()) {
    tables.partition_tables({{evaluation::make_segments_reader(segments, columns), "user"}}, {},
                            nullptr, step);
  }
  const auto user_segments =
      partition::map_partitions<"capping.read_user_segments", read_user_segments>(
          step, log.partitions, tables, columns);
  for (const std::string& message :
       partition::reduce_partitions<"capping.get_label_summary", evaluation::get_label_summary>(
           step, user_segments)
           .validate("impressions", 1)) {
    context.show_message(message);
  }
  log.partitions =
      partition::map_partitions<"capping.add_partition_segments", add_partition_segments>(
          step, log.partitions, user_segments);
  log.summary.features.emplace_back(kSegmentFeature);
  return log;
}

}  // namespace adsegment::capping
