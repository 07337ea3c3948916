#pragma once

#include <string>

#include "adsegment/common/missing.hpp"
#include "stub_host.hpp"

namespace adsegment {

// Implements one time zone, with one transition from UTC+2 to UTC+1, and parses one date.
class StubCalendar : public Calendar {
 public:
  static constexpr const char* kTimeZone = "Europe/Paris";
  static constexpr const char* kDate = "2024-10-27";
  // The start of `kDate` in UTC.
  static constexpr double kDateTime = 1'729'987'200;
  static constexpr double kTransitionTime = kDateTime + 3'600;

  static double get_utc_offset(double time) { return time < kTransitionTime ? 7'200 : 3'600; }

  Column parse_times(const Column& texts) override {
    Numbers times;
    for (Index row = 0; row < texts.size(); ++row) {
      received_texts.emplace_back(texts.get_text(row));
      times.push_back(texts.get_text(row) == kDate ? kDateTime : kMissing);
    }
    return times;
  }

  Column get_utc_offsets(const Column& times, const std::string& time_zone) override {
    Numbers offsets = to_numbers(times);
    for (double& value : offsets) value = time_zone == kTimeZone ? get_utc_offset(value) : kMissing;
    return offsets;
  }

  Strings received_texts;
};

}  // namespace adsegment
