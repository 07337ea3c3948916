#include "table/times.hpp"

#include <utility>

#include "inputs.hpp"
#include "stub_calendar.hpp"

namespace adsegment::inline table {
namespace {

class TimesTest : public testing::Test {
 protected:
  Times read_column(Column column) const {
    return read_times({std::move(column), "time", {}}, context);
  }

  StubCalendar calendar;
  Context context{1, make_services(calendar)};
};

TEST_F(TimesTest, FormatsTimestampsAsDatesAndNumbersAsNumbers) {
  EXPECT_EQ(read_column(make_timestamps({1})).format_time(60), "1970-01-01 00:01:00 UTC");
  EXPECT_EQ(read_column(Numbers{1}).format_time(60), "60");
}

TEST_F(TimesTest, ParsesEachDistinctTextOnce) {
  const Times times = read_column(Strings(3, StubCalendar::kDate));
  EXPECT_EQ(to_vector(times.values), Numbers(3, StubCalendar::kDateTime));
  EXPECT_TRUE(times.are_timestamps);
  EXPECT_EQ(calendar.received_texts, Strings{StubCalendar::kDate});
}

TEST_F(TimesTest, RejectsNonIsoTextWithoutPassingItToCalendar) {
  EXPECT_TRUE(throws_input_error([&] { read_column(Strings{"01/02/2024"}); },
                                 R"(row 1: "01/02/2024" is not a time)"));
  EXPECT_EQ(calendar.received_texts, Strings{""});
}

TEST_F(TimesTest, RejectsMissingTime) {
  EXPECT_TRUE(
      throws_input_error([&] { read_column(Numbers{1, kMissing}); }, "row 2: the time is missing"));
}

TEST_F(TimesTest, AmbiguousLocalTimeMapsToFirstOccurrence) {
  const auto make_times = [](Numbers hours) {
    for (double& hour : hours) hour = StubCalendar::kDateTime + 3'600 * hour;
    return hours;
  };
  // At 01:00 UTC, local time moves from 03:00 back to 02:00.
  EXPECT_EQ(to_vector(convert_local_to_utc(make_times({1.5, 2.5, 3, 30}), StubCalendar::kTimeZone,
                                           context)),
            make_times({-0.5, 0.5, 2, 29}));
}

TEST_F(TimesTest, UtcNeedsNoCalendarAndUnknownZoneIsRejected) {
  EXPECT_EQ(to_vector(get_utc_offsets(Numbers{5}, "UTC", Context(1))), Numbers{0});
  EXPECT_TRUE(
      throws_input_error([&] { get_utc_offsets(Numbers{5}, "Paris", context); }, R"(not "Paris")"));
}

}  // namespace
}  // namespace adsegment::inline table
