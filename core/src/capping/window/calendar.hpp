#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "capping/log/log.hpp"
#include "capping/window/duration.hpp"

namespace adsegment::capping {

// Throws InputError that names `parameter` unless the times of `log` are timestamps that span at
// most 100 years.
void validate_timestamps(const ImpressionLog& log, const std::string& parameter);

// Divides the time range of a log into consecutive periods of local time. Months are counted from
// January 1970, whole weeks from the first `week_start` on or before 1970-01-01, and other
// durations from midnight on that date.
class Calendar {
 public:
  // Constructs a calendar with one unbounded period.
  Calendar() = default;
  Calendar(const ImpressionLog& log, const Duration& duration, const std::string& time_zone,
           Weekday week_start, const Context& context);

  // Returns an id of the period that contains `time`. Later periods have higher ids.
  std::int64_t get_period(double time) const {
    if (duration_.is_lifetime()) return 0;
    // Stored times are not validated, so `time` is clamped. This argument order also clamps NaN.
    const double elapsed = std::max(0.0, std::min(max_elapsed_, time - origin_));
    const Index quarter_hour = static_cast<Index>(elapsed) / kSecondsPerQuarterHour;
    return periods_.empty() ? compute_period(origin_ + elapsed, offsets_[quarter_hour])
                            : periods_[quarter_hour];
  }

 private:
  // In every time zone, hours begin and UTC offsets change on a UTC quarter-hour.
  static constexpr Index kSecondsPerQuarterHour = 900;

  // `offset` is the UTC offset at `time`, in seconds.
  std::int64_t compute_period(double time, double offset) const;

  Duration duration_;
  Weekday week_start_ = Weekday::kMonday;
  double origin_ = 0;
  // The seconds from `origin_` to the log's last time.
  double max_elapsed_ = 0;
  // By quarter-hour since `origin_`. `periods_` is empty if a period can begin within one.
  Array<double> offsets_;
  std::vector<std::int64_t> periods_;
};

}  // namespace adsegment::capping
