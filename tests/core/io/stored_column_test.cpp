#include "io/stored_column.hpp"

#include "io/fixture.hpp"

namespace adsegment::io {
namespace {

class StoredColumnTest : public IoTest {
 protected:
  StoredColumn cells{database, "cells", "v0", {{}, "time", {}}};
  ValueFormats formats{{"%d/%m/%Y", "day_first"}, {"%m/%d/%Y", "month_first"}};
};

TEST_F(StoredColumnTest, SelectsFormatThatMatchesEveryCell) {
  connection.add_response("(day_first) IS NULL", {Strings{"02/13/2024"}});
  EXPECT_EQ(cells.select_format(formats, "").value_or(ValueFormat()).name, "%m/%d/%Y");
  connection.add_response("(month_first) IS NULL", {Strings{"13/02/2024"}});
  EXPECT_FALSE(cells.select_format(formats, ""));
}

TEST_F(StoredColumnTest, RejectsCellThatTwoMatchingFormatsParseDifferently) {
  connection.add_response("(day_first) <> (month_first)", {Strings{"01/02/2024"}});
  connection.add_response("c = '01/02/2024'", {Numbers{4}});
  EXPECT_TRUE(
      throws_input_error([&] { cells.select_format(formats, "Choose"); },
                         R"(row 5: "01/02/2024" is ambiguous. Choose: "%d/%m/%Y" or "%m/%d/%Y")"));
}

TEST_F(StoredColumnTest, ReportsMismatchOfFormatThatMatchesMostLeadingRows) {
  connection.add_response("(day_first) IS NULL", {Strings{"late"}});
  connection.add_response("(month_first) IS NULL", {Strings{"soon"}});
  connection.add_response("c = 'late'", {Numbers{8}});
  connection.add_response("c = 'soon'", {Numbers{2}});
  EXPECT_TRUE(throws_input_error([&] { cells.throw_format_mismatch(formats, "is invalid"); },
                                 R"(row 9: "late" is invalid)"));
}

}  // namespace
}  // namespace adsegment::io
