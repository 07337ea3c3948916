#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "adsegment/common/options.hpp"

namespace adsegment {

// The enumerator order of each enumeration is part of the stored format.
enum class Period : std::uint8_t { kHour, kDay, kWeek, kLifetime, kMonth, kMinute, kSecond };
enum class CountedEvent : std::uint8_t { kViews, kImpressions };
enum class WindowType : std::uint8_t {
  // The count resets at the start of each period of local time.
  kCalendar,
  // The count covers the preceding duration.
  kRolling,
  // A window opens at a counted impression, and the count resets when the duration has elapsed.
  kFirstImpression,
};
enum class Weekday : std::uint8_t {
  kMonday,
  kTuesday,
  kWednesday,
  kThursday,
  kFriday,
  kSaturday,
  kSunday
};

inline Strings get_period_names() {
  return {"hour", "day", "week", "lifetime", "month", "minute", "second"};
}
inline Strings get_counted_event_names() { return {"views", "impressions"}; }
inline Strings get_window_type_names() { return {"calendar", "rolling", "first_impression"}; }
inline Strings get_weekday_names() {
  return {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
}

// The domain of a Duration. A window is positive and may be a lifetime. A gap is finite and may be
// 0.
enum class DurationDomain : std::uint8_t { kWindow, kGap };

// `length` times `unit`, such as {Period::kHour, 36}. At most 100 years, or a lifetime.
struct Duration {
  Duration(Period period = Period::kLifetime, Index period_count = 1)
      : unit(period), length(period_count) {}

  bool is_lifetime() const { return unit == Period::kLifetime; }
  bool is_in_domain(DurationDomain domain) const;
  // Returns the elapsed seconds, with a month as 30 days. A lifetime is infinite.
  double get_seconds() const;
  // Compares the time covered, so that 24 hours equal a day.
  bool operator==(const Duration& other) const {
    return (unit == Period::kMonth) == (other.unit == Period::kMonth) &&
           get_seconds() == other.get_seconds();
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("unit", self.unit);
    visit("length", self.length);
  }

  Period unit;
  Index length;
};

// A cap that is in force together with the cap that is replayed or fitted.
struct FixedCap {
  Duration per = {};
  // At least 1.
  Index cap = 1;
  // Defaults to CountingOptions::window.
  std::optional<WindowType> window = {};

  bool operator==(const FixedCap& other) const = default;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("per", self.per);
    visit("cap", self.cap);
    visit("window", self.window);
  }

  template <class Validator>
  void validate_fields(const Validator& validator) const {
    validator.check_condition("per", per.is_in_domain(DurationDomain::kWindow),
                              "is not a window length");
    validator.check_range("cap", cap, 1, kMaxCount);
    if (window)
      validator.check_range("window", *window, WindowType::kCalendar, WindowType::kFirstImpression);
  }
};

// The domain of a list of at most `max_count` fixed caps.
struct FixedCapList {
  Index max_count = 16;
};

// How an ad server counts toward a cap. A policy stores these options.
struct CountingOptions {
  // The length of the window over which the cap counts.
  Duration per = {};
  // The time zone of calendar windows. A zone other than UTC requires a Calendar service.
  std::string tz = "UTC";
  CountedEvent count = CountedEvent::kViews;
  // Whether a click resets the counts of `per` and `other_caps`.
  bool reset_on_click = false;
  // Anything but kCalendar requires a finite `per` or `other_caps`.
  WindowType window = WindowType::kCalendar;
  Weekday week_start = Weekday::kMonday;
  // The minimum time from a counted impression to the next served one.
  Duration min_gap = {Period::kSecond, 0};
  std::vector<FixedCap> other_caps = {};

  bool has_min_gap() const { return min_gap.length != 0; }
  bool has_fixed_limits() const { return has_min_gap() || !other_caps.empty(); }
  // Returns whether a cap only removes the end of a pair's history, which leaves the exposure
  // number of every served impression unchanged.
  bool serves_prefix() const { return per.is_lifetime() && !has_fixed_limits(); }

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit_window_options(self, visit);
    visit("reset_on_click", self.reset_on_click);
    visit("min_gap", self.min_gap, DurationDomain::kGap);
    visit("other_caps", self.other_caps, FixedCapList{});
  }
  // The options that define the count of the impressions as they were logged.
  template <class Self, class Visit>
  static void visit_window_options(Self& self, Visit& visit) {
    visit("per", self.per, DurationDomain::kWindow);
    visit("tz", self.tz, NonEmptyText{});
    visit("count", self.count, Choices{get_counted_event_names()});
    visit("window", self.window, Choices{get_window_type_names()});
    visit("week_start", self.week_start, Choices{get_weekday_names()});
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("per", self.per.unit);
    visit("tz", self.tz);
    visit("count", self.count);
    visit("reset_on_click", self.reset_on_click);
    visit.since(2, "per_length", self.per.length);
    visit.since(2, "window", self.window);
    visit.since(2, "week_start", self.week_start);
    visit.since(2, "min_gap", self.min_gap);
    visit.since(2, "other_caps", self.other_caps);
  }

  template <class Validator>
  void validate_fields(const Validator& validator) const {
    validator.check_condition("per", per.is_in_domain(DurationDomain::kWindow),
                              "is not a window length");
    validator.check_range("count", count, CountedEvent::kViews, CountedEvent::kImpressions);
    validator.check_range("window", window, WindowType::kCalendar, WindowType::kFirstImpression);
    validator.check_range("week_start", week_start, Weekday::kMonday, Weekday::kSunday);
    validator.check_condition("min_gap", min_gap.is_in_domain(DurationDomain::kGap),
                              "is not a finite duration");
  }
};

// The CountingOptions that a caller states for a replay. An unset member takes the value of the
// replayed policy, or the default if there is no policy.
struct ExplicitCountingOptions {
  std::optional<Duration> per = {};
  std::optional<std::string> tz = {};
  std::optional<CountedEvent> count = {};
  std::optional<bool> reset_on_click = {};
  std::optional<WindowType> window = {};
  std::optional<Weekday> week_start = {};
  std::optional<Duration> min_gap = {};
  std::optional<std::vector<FixedCap>> other_caps = {};

  static CountingOptions get_fallbacks() { return {}; }

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    CountingOptions::visit_options(self, visit);
  }
};

}  // namespace adsegment
