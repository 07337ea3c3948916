#include "io/dates.hpp"

#include "io/fixture.hpp"

namespace adsegment::io {
namespace {

using DatesTest = IoTest;

TEST_F(DatesTest, TimeZoneAppliesOnlyToLocalTimes) {
  connection.add_response("epoch_us(c)", {Numbers{100'000, 100'000}});
  connection.add_response("is_local", {Numbers{1, 0}});
  const StoredColumn cells(database, "cells", "v0", {});
  const Column times =
      make_timestamp_reader(cells, "c", "is_local", StubCalendar::kTimeZone)("cells").column;
  EXPECT_EQ(to_numbers(times), (Numbers{100'000 - 7'200, 100'000}));
  EXPECT_EQ(times.type, "time");
}

}  // namespace
}  // namespace adsegment::io
