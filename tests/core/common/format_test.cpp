#include "common/format.hpp"

#include <string>

#include "inputs.hpp"

namespace adsegment::inline common {
namespace {

TEST(FormatTest, SeparatesThousandsAndPluralizesCounts) {
  EXPECT_EQ(format_integer(-999), "-999");
  EXPECT_EQ(format_integer(-123'456), "-123,456");
  EXPECT_EQ(format_count(1'234'567, "user"), "1,234,567 users");
  EXPECT_EQ(format_count(1, "user"), "1 user");
  EXPECT_EQ(format_count(0, "user"), "0 users");
}

TEST(FormatTest, PercentagesBelowTenHaveTwoSignificantDigits) {
  EXPECT_EQ(format_percent(0.00123), "0.12%");
  EXPECT_EQ(format_percent(0.0996), "10%");
  EXPECT_EQ(format_signed_percent(12.346), "+1,235%");
  EXPECT_EQ(format_signed_percent(-0.054), "-5.4%");
  EXPECT_EQ(format_signed_percent(0), "0%");
  EXPECT_EQ(format_percent(kMissing), "unknown");
}

TEST(FormatTest, MoneyRoundsToCentsUnlessSmall) {
  EXPECT_EQ(format_money(999.999), "1,000.00");
  EXPECT_EQ(format_money(-0.504), "-0.50");
  EXPECT_EQ(format_signed_money(1.05), "+1.05");
  EXPECT_EQ(format_money(0.00123), "0.0012");
}

TEST(FormatTest, TimestampsRoundDownToSeconds) {
  EXPECT_EQ(format_timestamp(1'709'210'096.9), "2024-02-29 12:34:56 UTC");
  EXPECT_EQ(format_timestamp(1e15), "1e+15");
}

TEST(FormatTest, ListsShowAtMostThirtyItems) {
  EXPECT_EQ(format_list({"a"}), "a");
  EXPECT_EQ(format_quoted_list({"a", "b", "c"}, "or"), R"("a", "b" or "c")");
  EXPECT_TRUE(format_list(Strings(30, "a")).ends_with(", a and a"));
  EXPECT_TRUE(format_list(Strings(32, "a")).ends_with(", a and 2 more"));
}

TEST(FormatTest, QuotedTextIsOneLineAndTruncatedAtCharacterBoundary) {
  EXPECT_EQ(quote_text("a\nb"), R"("a b")");
  const std::string prefix(199, 'a');
  EXPECT_EQ(quote_text(prefix + "é"), '"' + prefix + "...\"");
}

}  // namespace
}  // namespace adsegment::inline common
