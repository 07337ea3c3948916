// The optional dimensions of the evaluated events: cost, stratum and half of the period.
#pragma once

#include <optional>

#include "audience/events.hpp"

namespace adsegment::audience {

// Sets the details and detail schema of `events`, the aggregate of `rows`. `midpoint`, if set,
// divides `times` into the two halves of the period.
void add_exposure_details(Events& events, const EventRows& rows, const Times& times,
                          std::optional<double> midpoint, const Context& context);

// Removes the exposures to the ads whose `is_dropped` entry is nonzero, with their details.
void drop_exposures(Events& events, const Mask& is_dropped, const Context& context);

}  // namespace adsegment::audience
