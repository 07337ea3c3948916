#include "capping/window/duration.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "adsegment/common/error.hpp"
#include "common/format.hpp"

namespace adsegment::capping {
namespace {

constexpr double kMaxDurationSeconds = 100 * 366 * kSecondsPerDay;

bool is_digit(char character) { return character >= '0' && character <= '9'; }

// Removes a leading decimal number from `text` and returns it, or returns 1 if there is none.
// Unlike std::strtod, the result does not depend on the locale.
double consume_number(std::string_view& text) {
  if (text.empty() || !is_digit(text.front())) return 1;
  double digits = 0;
  double scale = 1;
  for (bool is_fraction = false; !text.empty(); text.remove_prefix(1)) {
    if (is_digit(text.front())) {
      digits = 10 * digits + (text.front() - '0');
      if (is_fraction) scale *= 10;
    } else if (text.front() == '.' && !is_fraction) {
      is_fraction = true;
    } else {
      break;
    }
  }
  return digits / scale;
}

std::optional<Period> parse_unit(std::string_view text) {
  if (text.ends_with('s')) text.remove_suffix(1);
  const Strings names = get_period_names();
  const auto found = std::find(names.begin(), names.end(), text);
  if (found == names.end()) return std::nullopt;
  return static_cast<Period>(found - names.begin());
}

// Expresses `length` times `unit` with an integer length, in `unit` if possible. Seconds, which is
// how hosts pass their own duration types, become the largest unit up to a day that fits.
std::optional<Duration> make_duration(double length, Period unit) {
  if (unit == Period::kLifetime) return length == 1 ? std::optional(Duration()) : std::nullopt;
  if (length == 0) return Duration(unit, 0);
  const double unit_seconds = Duration{unit, 1}.get_seconds();
  if (!(length * unit_seconds <= kMaxDurationSeconds)) return std::nullopt;
  for (const Period candidate : {unit == Period::kSecond ? Period::kDay : unit, Period::kDay,
                                 Period::kHour, Period::kMinute, Period::kSecond}) {
    const double candidate_seconds = Duration{candidate, 1}.get_seconds();
    const double count = length * unit_seconds / candidate_seconds;
    if (count > 0.5 && std::abs(count - std::round(count)) * candidate_seconds < 1e-3) {
      return Duration{candidate, std::llround(count)};
    }
    // Months differ in length, so a fraction of one is undefined.
    if (unit == Period::kMonth) break;
  }
  return std::nullopt;
}

}  // namespace

// NOLINTNEXTLINE(modernize-use-string-view): callers concatenate the result.
std::string describe_durations(DurationDomain domain) {
  return domain == DurationDomain::kGap
             ? R"(a duration of up to 100 years, such as "30 seconds", "10 minutes" or "2 hours")"
             : R"(a duration of up to 100 years, such as "hour", "day", "week", "month", )"
               R"("90 minutes", "36 hours" or "3 days")";
}

Duration parse_duration(std::string_view text, const std::string& parameter,
                        DurationDomain domain) {
  std::string normalized;
  for (const char character : text) {
    const bool is_upper = character >= 'A' && character <= 'Z';
    normalized.push_back(is_upper ? static_cast<char>(character - 'A' + 'a') : character);
  }
  std::string_view remainder = normalized;
  const double length = consume_number(remainder);
  if (remainder.starts_with(' ')) remainder.remove_prefix(1);
  if (const auto unit = parse_unit(remainder)) {
    const auto duration = make_duration(length, *unit);
    if (duration && duration->is_in_domain(domain)) return *duration;
  }
  throw InputError("`" + parameter + "` must be " + describe_durations(domain) + ", not " +
                   quote_text(text) + ".");
}

std::string format_duration(const Duration& duration) {
  const std::string unit = get_period_names()[static_cast<int>(duration.unit)];
  return duration.length == 1 ? unit : std::to_string(duration.length) + " " + unit + "s";
}

std::string format_gap(const Duration& duration) {
  return (duration.length == 1 ? "1 " : "") + format_duration(duration);
}

std::string format_window(const Duration& duration, WindowType type) {
  if (duration.is_lifetime()) return "in all";
  return (type == WindowType::kRolling ? "per rolling " : "per ") + format_duration(duration) +
         (type == WindowType::kFirstImpression ? " from the first impression" : "");
}

}  // namespace adsegment::capping

namespace adsegment {

bool Duration::is_in_domain(DurationDomain domain) const {
  if (unit > Period::kSecond) return false;
  if (is_lifetime()) return domain == DurationDomain::kWindow && length == 1;
  return length >= (domain == DurationDomain::kGap ? 0 : 1) &&
         get_seconds() <= capping::kMaxDurationSeconds;
}

double Duration::get_seconds() const {
  constexpr std::array<double, 7> kUnitSeconds{capping::kSecondsPerHour,
                                               capping::kSecondsPerDay,
                                               7 * capping::kSecondsPerDay,
                                               std::numeric_limits<double>::infinity(),
                                               30 * capping::kSecondsPerDay,
                                               60,
                                               1};
  return static_cast<double>(length) * kUnitSeconds[static_cast<int>(unit)];
}

}  // namespace adsegment
