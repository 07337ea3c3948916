#include "capping/log/split.hpp"

#include <algorithm>

#include "adsegment/common/interrupt.hpp"
#include "capping/log/take_rows.hpp"

namespace adsegment::capping {
namespace {

ImpressionLog truncate_partition(const ImpressionLog& log, double split, const Context& context) {
  Buffer<Index> retained_pairs;
  Buffer<Index> user_starts{0};
  Buffer<Index> starts{0};
  double last_time = log.first_time;
  for (const Index user : make_interruptible_range(log.users.size())) {
    for (Index pair = log.get_pair_range(user).begin; pair < log.get_pair_range(user).end; ++pair) {
      const double* first = log.times.data() + log.get_row_range(pair).begin;
      // Also skips a NaN, so that a retained pair is never empty.
      if (!(*first < split)) continue;
      const double* end = log.times.data() + log.get_row_range(pair).end;
      if (end[-1] >= split) end = std::lower_bound(first, end, split);
      retained_pairs.push_back(pair);
      starts.push_back(starts.back() + (end - first));
      last_time = std::max(last_time, end[-1]);
    }
    user_starts.push_back(std::ssize(retained_pairs));
  }

  const Array<Index> pairs = std::move(retained_pairs);
  const Array<Index> row_starts = std::move(starts);
  const auto gather_retained_rows = [&](auto get_value) {
    Buffer<decltype(get_value(0))> values(row_starts[pairs.size()]);
    for_each_index(context, make_balanced_blocks(row_starts), [&](Index pair) {
      Index row = log.get_row_range(pairs[pair]).begin;
      for (Index output_row = row_starts[pair]; output_row < row_starts[pair + 1]; ++output_row)
        values[output_row] = get_value(row++);
    });
    return values;
  };

  ImpressionLog truncated = log;
  truncated.last_time = last_time;
  // The removed rows have no times, so they cannot be assigned to either side of `split`.
  truncated.removed.clear();
  truncated.pairs = {std::move(user_starts), take_rows(log.pairs.items, pairs)};
  truncated.outcomes = {row_starts, gather_retained_rows([&](Index row) -> std::uint8_t {
                          const std::uint8_t outcome = log.outcomes.items[row];
                          return outcome == kClicked && log.get_click_time(row) >= split
                                     ? std::uint8_t{kViewed}
                                     : outcome;
                        })};
  for (Array<double>* column :
       {&truncated.times, &truncated.click_times, &truncated.costs, &truncated.values}) {
    if (!column->empty())
      *column = gather_retained_rows([column](Index row) { return (*column)[row]; });
  }
  for (Feature& feature : truncated.features) feature = feature.take_rows(pairs);
  truncated.count_outcomes(context);
  return truncated;
}

}  // namespace

double read_split_time(const Field& split, const LogSummary& summary, const Context& context) {
  const double time = read_comparable_times(split, summary.times_are_instants, context)[0];
  if (time <= summary.first_time || time > summary.last_time) {
    const Times time_formatter{{}, summary.times_are_instants};
    split.throw_column_error(time_formatter.format_time(time) +
                             " is outside the log. Give a time after " +
                             time_formatter.format_time(summary.first_time) + " and up to " +
                             time_formatter.format_time(summary.last_time) + ".");
  }
  return time;
}

PartitionedLog truncate_log(const PartitionedLog& log, double split, const Context& context) {
  return make_partitioned_log(
      partition::map_partitions<"capping.truncate_partition", truncate_partition>(
          context.make_subcontext(0), log.partitions, split),
      context);
}

}  // namespace adsegment::capping
