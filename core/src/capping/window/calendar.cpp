#include "capping/window/calendar.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "table/times.hpp"

namespace adsegment::capping {
namespace {

constexpr double kMaxTimeSpan = 100 * 366 * kSecondsPerDay;
// In seconds from the Unix epoch. A larger magnitude indicates a unit other than seconds.
constexpr double kMaxAbsoluteTime = 8'000 * 366 * kSecondsPerDay;

// Returns the number of months from January 1970 to the month of `local_time`.
double count_months(double local_time) {
  const std::chrono::year_month_day date{std::chrono::sys_days(
      std::chrono::days(static_cast<int>(std::floor(local_time / kSecondsPerDay))))};
  return 12.0 * (static_cast<int>(date.year()) - 1970) + static_cast<unsigned>(date.month()) - 1;
}

}  // namespace

void validate_timestamps(const ImpressionLog& log, const std::string& parameter) {
  if (!log.times_are_instants) {
    throw InputError("`" + parameter +
                     "` needs dates or timestamps, and the log's times are plain numbers. Convert "
                     "them, and make the log again.");
  }
  if (log.last_time - log.first_time > kMaxTimeSpan || log.first_time < -kMaxAbsoluteTime ||
      log.last_time > kMaxAbsoluteTime) {
    throw InputError("The log runs from " + format_timestamp(log.first_time) + " to " +
                     format_timestamp(log.last_time) + ", and `" + parameter +
                     "` takes at most 100 years of the calendar. Correct or remove the outlying "
                     "times.");
  }
}

Calendar::Calendar(const ImpressionLog& log, const Duration& duration, const std::string& time_zone,
                   Weekday week_start, const Context& context)
    : duration_(duration),
      week_start_(week_start),
      origin_(std::floor(log.first_time / kSecondsPerHour) * kSecondsPerHour),
      max_elapsed_(log.last_time - origin_) {
  std::vector<double> starts(static_cast<Index>(max_elapsed_) / kSecondsPerQuarterHour + 1);
  for (Index i = 0; i < std::ssize(starts); ++i) {
    starts[i] = origin_ + static_cast<double>(i * kSecondsPerQuarterHour);
  }
  offsets_ = get_utc_offsets(starts, time_zone, context);
  if (std::fmod(duration.get_seconds(), kSecondsPerQuarterHour) != 0) return;
  for (const Index i : make_interruptible_range(std::ssize(starts))) {
    const std::int64_t period = compute_period(starts[i], offsets_[i]);
    // A period that has ended does not resume when the clocks go back.
    periods_.push_back(i == 0 ? period : std::max(period, periods_.back()));
  }
}

std::int64_t Calendar::compute_period(double time, double offset) const {
  const double local_time = time + offset;
  if (duration_.unit == Period::kMonth) {
    return std::llround(
        std::floor(count_months(local_time) / static_cast<double>(duration_.length)));
  }
  const double seconds = duration_.get_seconds();
  if (seconds <= kSecondsPerHour) {
    // The id is the period's start in UTC, so the hour that repeats when daylight saving time
    // ends has periods of its own.
    return std::llround(std::floor(local_time / seconds) * seconds - offset);
  }
  // 1970-01-01 was a Thursday.
  const int days_since_week_start = (10 - static_cast<int>(week_start_)) % 7;
  const bool is_whole_weeks = std::fmod(seconds, 7 * kSecondsPerDay) == 0;
  const double shift = is_whole_weeks ? days_since_week_start * kSecondsPerDay : 0;
  return std::llround(std::floor((local_time + shift) / seconds));
}

}  // namespace adsegment::capping
