#pragma once

#include <string>

#include "table/field.hpp"

namespace adsegment::inline table {

struct Times {
  Array<double> values;
  // If true, `values` are seconds since the Unix epoch. Otherwise they are in a user-defined unit.
  bool are_timestamps = true;

  std::string format_time(double time) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("values", self.values);
    visit("are_instants", self.are_timestamps);
  }
};

// Reads `field` as timestamps, dates, ISO 8601 text or numbers. Throws for a missing time.
Times read_times(const Field& field, const Context& context);

// Returns the UTC offset in seconds of `time_zone` at each of `times`. Throws for an unknown zone.
Array<double> get_utc_offsets(const Array<double>& times, const std::string& time_zone,
                              const Context& context);
// Converts `local_times` in `time_zone` to UTC. An ambiguous time maps to its first occurrence.
Array<double> convert_local_to_utc(const Array<double>& local_times, const std::string& time_zone,
                                   const Context& context);

}  // namespace adsegment::inline table
