// Parses, checks and formats the durations of windows.
#pragma once

#include <string>
#include <string_view>

#include "adsegment/capping/counting_options.hpp"

namespace adsegment::capping {

constexpr double kSecondsPerHour = 3'600;
constexpr double kSecondsPerDay = 24 * kSecondsPerHour;

// Completes the sentence "`name` must be ...".
std::string describe_durations(DurationDomain domain);

// Parses "lifetime", a unit such as "day", or a positive number and a unit such as "36 hours".
// Throws InputError that names `parameter` for other text, or a result outside `domain`.
Duration parse_duration(std::string_view text, const std::string& parameter,
                        DurationDomain domain = DurationDomain::kWindow);

// Returns text that parse_duration() accepts: "day" or "36 hours".
std::string format_duration(const Duration& duration);

// Like format_duration(), but always with the number: "1 day".
std::string format_gap(const Duration& duration);

// Returns the suffix of a cap: "in all", "per day" or "per rolling 36 hours".
std::string format_window(const Duration& duration, WindowType type);

}  // namespace adsegment::capping
