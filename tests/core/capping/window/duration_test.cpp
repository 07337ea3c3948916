#include "capping/window/duration.hpp"

#include "api/fixture.hpp"

namespace adsegment::capping {
namespace {

std::string normalize_duration(const std::string& text) {
  return format_duration(parse_duration(text, "per"));
}

TEST(Duration, KeepsItsUnitUnlessLengthIsFractionalOrInSeconds) {
  EXPECT_EQ(normalize_duration("day"), "day");
  EXPECT_EQ(normalize_duration("1 Week"), "week");
  EXPECT_EQ(normalize_duration("48 hours"), "48 hours");
  EXPECT_EQ(normalize_duration("1.5 days"), "36 hours");
  EXPECT_EQ(normalize_duration("5400.000000 seconds"), "90 minutes");
  EXPECT_EQ(normalize_duration("86401 seconds"), "86401 seconds");
}

TEST(Duration, MonthDiffersFromThirtyDays) {
  EXPECT_EQ(parse_duration("24 hours", "per"), Duration(Period::kDay));
  EXPECT_NE(parse_duration("30 days", "per"), Duration(Period::kMonth));
}

TEST(Duration, InvalidTextThrowsWithParameterName) {
  for (const char* text : {"", "3", "days 3", "-1 day", "0 days", "0.5 seconds", "1.5 months",
                           "2 lifetimes", "99999 weeks", "1e3 hours"}) {
    EXPECT_INPUT_ERROR(parse_duration(text, "per"), "`per` must be a duration") << text;
  }
  EXPECT_EQ(parse_duration("0 minutes", "min_gap", DurationDomain::kGap).length, 0);
  EXPECT_INPUT_ERROR(parse_duration("lifetime", "min_gap", DurationDomain::kGap), "`min_gap`");
}

}  // namespace
}  // namespace adsegment::capping
