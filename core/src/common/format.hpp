// Locale-independent formatting of numbers and names for messages and printed summaries.
#pragma once

#include <string>
#include <string_view>

#include "adsegment/common/array.hpp"
#include "adsegment/common/strings.hpp"

namespace adsegment::inline common {

// Returns `text` in double quotes, truncated to 200 bytes, with control characters as spaces.
std::string quote_text(std::string_view text);
// Formats `count` with thousands separators: "1,234,567".
std::string format_integer(Index count);
// Formats `count` followed by `noun`, pluralised as needed: "1 user", "1,200 users".
std::string format_count(Index count, const std::string& noun);
std::string format_number(double value, int significant_digits = 15);
// Formats `fraction` as a percentage: 0.2 gives "20%". A non-finite value gives "unknown".
std::string format_percent(double fraction);
// Formats `change` as a signed percentage: 0.2 gives "+20%".
std::string format_signed_percent(double change);
// Formats `seconds` since the Unix epoch as "2013-11-01 00:00:00 UTC".
std::string format_timestamp(double seconds);
// Joins the first 30 `items` with commas and `conjunction`: "a, b and c".
std::string format_list(const Strings& items, const std::string& conjunction = "and");
// Like format_list(), with each of `items` in double quotes: "a", "b" or "c".
std::string format_quoted_list(const Strings& items, const std::string& conjunction = "and");

// Formats `amount` as 1,234.50, or with two significant digits if its magnitude is below 0.1.
std::string format_money(double amount);
std::string format_signed_money(double change);

}  // namespace adsegment::inline common
