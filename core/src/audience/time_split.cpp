#include "audience/time_split.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "adsegment/common/limits.hpp"
#include "audience/row_filter.hpp"
#include "stats/quantile_sketch.hpp"

namespace adsegment::audience {
namespace {

// The count, minimum and maximum of the times of a set of rows that have not been dropped.
struct TimeRange {
  Index row_count = 0;
  double first = HUGE_VAL;
  double last = -HUGE_VAL;

  TimeRange& operator+=(const TimeRange& other) {
    return *this = {row_count + other.row_count, std::min(first, other.first),
                    std::max(last, other.last)};
  }
};

TimeRange compute_time_range(const Times& times, const Ids& users, double end_time,
                             const Context& context) {
  return sum_blocks(context, make_even_blocks(times.values.size()),
                    [&](Block block, int /*worker*/) {
                      TimeRange range;
                      for (Index row = block.begin; row < block.end; ++row) {
                        const double time = times.values[row];
                        if (users.codes[row] >= 0 && time < end_time) range += {1, time, time};
                      }
                      return range;
                    });
}

constexpr double kSecondsPerDay = 86'400;
// Every UTC offset is a multiple of a quarter of an hour.
constexpr int kQuarterHoursPerDay = 96;

// The distinct times of day of a set of rows. If times are plain numbers, a day is 1.
struct TimesOfDay {
  // Bit i is set for the time i quarter hours after midnight UTC.
  std::bitset<kQuarterHoursPerDay> quarter_hours;
  bool has_other_times = false;

  TimesOfDay& operator+=(const TimesOfDay& other) {
    return *this = {quarter_hours | other.quarter_hours, has_other_times || other.has_other_times};
  }
};

TimesOfDay collect_times_of_day(const Times& times, const Context& context) {
  const double step = times.are_timestamps ? kSecondsPerDay / kQuarterHoursPerDay : 1;
  return sum_blocks(context, make_even_blocks(times.values.size()), [&](Block block, int) {
    TimesOfDay result;
    for (Index row = block.begin; row < block.end && !result.has_other_times; ++row) {
      const double step_count = times.values[row] / step;
      result.has_other_times =
          step_count != std::floor(step_count) || std::abs(step_count) > kMaxExactDouble;
      if (result.has_other_times || !times.are_timestamps) continue;
      const Index remainder = static_cast<Index>(step_count) % kQuarterHoursPerDay;
      result.quarter_hours.set((remainder + kQuarterHoursPerDay) % kQuarterHoursPerDay);
    }
    return result;
  });
}

struct AudienceTimeRanges {
  bool are_instants = true;
  // Whether there is a source of tokens other than the history.
  bool has_other_tokens = false;
  TimeRange events;
  TimeRange behaviour;
  TimesOfDay behaviour_times_of_day;

  AudienceTimeRanges& operator+=(const AudienceTimeRanges& other) {
    events += other.events;
    behaviour += other.behaviour;
    behaviour_times_of_day += other.behaviour_times_of_day;
    return *this;
  }

  // Returns TimeSplit::day_length. Dates arrive as midnights, in UTC or in a zone whose offset may
  // change by an hour. A single time other than midnight UTC is taken as an instant.
  double detect_day_length() const {
    constexpr int kHour = 4;
    const auto& [times, has_other_times] = behaviour_times_of_day;
    const double day_length = are_instants ? kSecondsPerDay : 1;
    const auto hour_later = times << kHour | times >> (kQuarterHoursPerDay - kHour);
    const bool is_one_local_time =
        times.count() <= 1 || (times.count() == 2 && (times & hour_later).any());
    const bool has_dates =
        times == 1 || (is_one_local_time && behaviour.last - behaviour.first > day_length / 2);
    return has_dates && !has_other_times ? day_length : 0;
  }
};

AudienceTimeRanges compute_time_ranges(const AudienceRows& rows, double end_time,
                                       const Context& context) {
  return {(rows.has_events ? rows.event_times : rows.behaviour_times).are_timestamps,
          rows.has_behaviour || rows.attributes,
          compute_time_range(rows.event_times, rows.events.users, end_time, context),
          compute_time_range(rows.behaviour_times, rows.behaviour.users, end_time, context),
          collect_times_of_day(rows.behaviour_times, context)};
}

// Returns the ranges of the times before `end_time`.
AudienceTimeRanges reduce_time_ranges(const partition::Partitioned<AudienceRows>& rows,
                                      double end_time, const Context& context) {
  return partition::reduce_partitions<"audience.compute_time_ranges", compute_time_ranges>(
      context, rows, end_time);
}

stats::QuantileSketch sketch_event_times(const AudienceRows& rows, double start_time,
                                         double end_time, const Context& context) {
  const Array<double>& times = rows.event_times.values;
  const Blocks blocks = make_even_blocks(times.size(), 64 * kRowsPerBlock);
  return sum_blocks(context, blocks, [&](Block block, int /*worker*/) {
    stats::QuantileSketch::Builder sketch;
    InterruptCounter interrupt_counter;
    for (Index row = block.begin; row < block.end; ++row) {
      interrupt_counter.increment();
      const bool is_in_range = times[row] >= start_time && times[row] < end_time;
      if (is_in_range && rows.events.users.codes[row] >= 0) sketch.add(times[row]);
    }
    return sketch.build();
  });
}

// Returns the event time with zero-based `rank`. Each pass narrows the interval that contains it by
// a factor of thousands.
double select_event_time(Index rank, const partition::Partitioned<AudienceRows>& rows,
                         const Context& context) {
  double start_time = -HUGE_VAL;
  double end_time = HUGE_VAL;
  for (;;) {
    const stats::QuantileSketch sketch =
        partition::reduce_partitions<"audience.sketch_event_times", sketch_event_times>(
            context, rows, start_time, end_time);
    const auto [run, preceding_count] = sketch.find_bin(rank);
    start_time = sketch.bins[run].min_value;
    if (sketch.dropped_bits == 0) return start_time;
    if (run + 1 < std::ssize(sketch.bins)) end_time = sketch.bins[run + 1].min_value;
    rank -= preceding_count;
  }
}

double compute_default_split(const partition::Partitioned<AudienceRows>& rows,
                             const AudienceTimeRanges& ranges, bool prefers_history,
                             const Context& context) {
  const TimeRange& events = ranges.events;
  const double day_length = ranges.detect_day_length();
  if (!prefers_history && ranges.behaviour.row_count > 0) {
    const double end_time =
        day_length > 0 ? std::nextafter(events.first - day_length, HUGE_VAL) : events.first;
    const Index preceding_count = reduce_time_ranges(rows, end_time, context).behaviour.row_count;
    if (2 * preceding_count > ranges.behaviour.row_count) return events.first;
  }
  const double median = select_event_time(events.row_count / 2, rows, context);
  const bool needs_history = prefers_history || ranges.behaviour.row_count == 0;
  if (!needs_history || median > events.first || events.first == events.last) return median;
  // Most events have the first time, so the split moves to the next time.
  const AudienceTimeRanges first_time =
      reduce_time_ranges(rows, std::nextafter(events.first, HUGE_VAL), context);
  return select_event_time(first_time.events.row_count, rows, context);
}

}  // namespace

std::optional<TimeSplit> choose_split(const partition::Partitioned<AudienceRows>& rows,
                                      const std::optional<Field>& requested_split,
                                      bool prefers_history, const Context& context) {
  const AudienceTimeRanges ranges = reduce_time_ranges(rows, HUGE_VAL, context);
  const TimeRange& events = ranges.events;
  if (events.row_count == 0) return std::nullopt;
  TimeSplit split{
      requested_split
          ? read_comparable_times(*requested_split, ranges.are_instants, context).values[0]
          : compute_default_split(rows, ranges, prefers_history, context),
      ranges.detect_day_length()};
  split.has_history = events.first < split.time;
  const double start_time = std::max(events.first, split.time);
  if (start_time < events.last) split.midpoint = std::midpoint(start_time, events.last);

  const std::string formatted_time = Times{{}, ranges.are_instants}.format_time(split.time);
  const std::string message_suffix =
      formatted_time +
      (ranges.behaviour.row_count > 0
           ? ". Segments need behaviour from before the split and events from after it: choose "
             "another `split`, or omit the times to use one period for both."
           : ". Events before the split are the users' history, and lift is measured on the rest: "
             "choose a `split` between the first and the last event.");
  if (ranges.behaviour.row_count > 0 && !split.is_behaviour_kept(ranges.behaviour.first)) {
    throw InputError(
        "No behaviour is from before the split, " + message_suffix +
        (split.day_length > 0 ? " A date counts only if its day ends by the split." : ""));
  }
  if (events.last < split.time)
    throw InputError("No event is from after the split, " + message_suffix);
  if (!split.has_history && (prefers_history || !ranges.has_other_tokens)) {
    throw InputError("No event is from before the split, " + message_suffix);
  }
  return split;
}

TimeSplit choose_scoring_split(const partition::Partitioned<AudienceRows>& rows,
                               const std::optional<Field>& requested_split,
                               const Times& model_split, const Context& context) {
  const AudienceTimeRanges ranges = reduce_time_ranges(rows, HUGE_VAL, context);
  const bool is_compared = !model_split.values.empty() && ranges.events.row_count > 0;
  if (is_compared && ranges.are_instants != model_split.are_timestamps) {
    throw InputError(std::string(R"(events, column "time": the plan was fitted with )") +
                     (model_split.are_timestamps ? "dates" : "plain numbers") +
                     ". Give the times in the same way.");
  }
  if (requested_split) {
    return {read_comparable_times(*requested_split, ranges.are_instants, context).values[0],
            ranges.detect_day_length()};
  }
  if (!is_compared) return {};
  return {std::max(model_split.values[0], std::nextafter(ranges.events.last, HUGE_VAL))};
}

void drop_late_behaviour(AudienceRows& rows, const TimeSplit& split, const Context& context) {
  if (rows.behaviour_times.values.empty()) return;
  RowFilter(rows.behaviour.users, rows.removals, &Removal::behaviour_row_count, context)
      .drop_rows("after_split", [&](Index row) {
        return !split.is_behaviour_kept(rows.behaviour_times.values[row]);
      });
}

}  // namespace adsegment::audience
