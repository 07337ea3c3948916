#include "common/format.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <iomanip>
#include <locale>
#include <sstream>

namespace adsegment::inline common {
namespace {

std::ostringstream make_classic_locale_stream() {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  return stream;
}

}  // namespace

std::string quote_text(std::string_view text) {
  constexpr std::size_t kMaxLength = 200;
  std::size_t length = std::min(text.size(), kMaxLength);
  while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;
  std::string sanitized(text.substr(0, length));
  std::replace_if(sanitized.begin(), sanitized.end(), [](unsigned char c) { return c < ' '; }, ' ');
  return '"' + sanitized + (length < text.size() ? "...\"" : "\"");
}

std::string format_integer(Index count) {
  std::string digits = std::to_string(count);
  const Index sign_length = count < 0 ? 1 : 0;
  for (Index index = std::ssize(digits) - 3; index > sign_length; index -= 3)
    digits.insert(index, ",");
  return digits;
}

std::string format_count(Index count, const std::string& noun) {
  return format_integer(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string format_number(double value, int significant_digits) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Inf" : "-Inf";
  auto stream = make_classic_locale_stream();
  stream << std::setprecision(significant_digits) << value;
  return stream.str();
}

std::string format_percent(double fraction) {
  if (!std::isfinite(fraction)) return "unknown";
  const double percentage = 100 * fraction;
  if (std::abs(percentage) >= 9.95) return format_integer(std::llround(percentage)) + "%";
  return format_number(percentage, 2) + "%";
}

std::string format_signed_percent(double change) {
  return (change > 0 ? "+" : "") + format_percent(change);
}

std::string format_timestamp(double seconds) {
  if (!(std::abs(seconds) < 1e12)) return format_number(seconds);
  const auto time = static_cast<std::time_t>(std::floor(seconds));
  // std::gmtime is not thread-safe: all of the host's threads would share its static result.
  std::tm calendar_time{};
#ifdef _WIN32
  const bool is_converted = gmtime_s(&calendar_time, &time) == 0;
#else
  const bool is_converted = gmtime_r(&time, &calendar_time) != nullptr;
#endif
  if (!is_converted) return format_number(seconds);
  auto stream = make_classic_locale_stream();
  stream << std::put_time(&calendar_time, "%Y-%m-%d %H:%M:%S UTC");
  return stream.str();
}

std::string format_list(const Strings& items, const std::string& conjunction) {
  constexpr Index kMaxShownItems = 30;
  const Index shown_count = std::min(std::ssize(items), kMaxShownItems);
  std::string list;
  for (Index i = 0; i < shown_count; ++i) {
    if (i > 0) list += i + 1 == std::ssize(items) ? " " + conjunction + " " : ", ";
    list += items[i];
  }
  if (shown_count < std::ssize(items))
    list += " and " + format_integer(std::ssize(items) - shown_count) + " more";
  return list;
}

std::string format_quoted_list(const Strings& items, const std::string& conjunction) {
  Strings quoted(items.size());
  std::transform(items.begin(), items.end(), quoted.begin(), quote_text);
  return format_list(quoted, conjunction);
}

std::string format_money(double amount) {
  if (!std::isfinite(amount)) return "unknown";
  const double magnitude = std::abs(amount);
  if (magnitude > 0 && magnitude < 0.1) return format_number(amount, 2);
  if (magnitude > 1e13) return format_number(amount);
  const Index cents = std::llround(100 * magnitude);
  return (amount < 0 ? "-" : "") + format_integer(cents / 100) + "." +
         std::to_string(100 + cents % 100).substr(1);
}

std::string format_signed_money(double change) {
  return (change > 0 ? "+" : "") + format_money(change);
}

}  // namespace adsegment::inline common
