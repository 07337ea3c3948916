// Chooses the split: features and tokens come from before it, and lift is measured from it on, so
// that nothing that a click caused can be used to predict that click.
#pragma once

#include <optional>

#include "audience/audience_rows.hpp"
#include "partition/partitioned.hpp"

namespace adsegment::audience {

struct TimeSplit {
  double time = 0;
  // The length of a day if the behaviour has only dates, otherwise 0. A date stands for its whole
  // day, so its row precedes the split only if the day ends by `time`.
  double day_length = 0;
  // The start of the second half of the period from `time` on. Missing if its events have one time.
  double midpoint = kMissing;
  // Whether any event precedes `time`.
  bool has_history = false;

  bool is_behaviour_kept(double behaviour_time) const {
    return behaviour_time < time && behaviour_time + day_length <= time;
  }
};

// Returns `requested_split` if set; otherwise the first event time if most behaviour rows precede
// it and `prefers_history` is false; otherwise the median event time. Returns nullopt if there is
// no event row with a time.
std::optional<TimeSplit> choose_split(const partition::Partitioned<AudienceRows>& rows,
                                      const std::optional<Field>& requested_split,
                                      bool prefers_history, const Context& context);

// Returns the time at which users are scored: `requested_split` if set, otherwise the later of
// `model_split` and the instant after the last event. `model_split` holds one time, or none if the
// model has no history features.
TimeSplit choose_scoring_split(const partition::Partitioned<AudienceRows>& rows,
                               const std::optional<Field>& requested_split,
                               const Times& model_split, const Context& context);

// Drops the behaviour rows that do not precede `split`, if they have times.
void drop_late_behaviour(AudienceRows& rows, const TimeSplit& split, const Context& context);

}  // namespace adsegment::audience
