#include "io/csv_file.hpp"

#include <string>

#include "io/fixture.hpp"

namespace adsegment::io {
namespace {

class CsvFileTest : public IoTest {
 protected:
  CsvFile open_lines(const Strings& lines) {
    connection.add_response("SELECT line FROM", {lines});
    return {"log.csv", "", {"user", "ad"}, database};
  }
};

TEST_F(CsvFileTest, DetectsEachDelimiter) {
  for (const char delimiter : {',', ';', '\t', '|'}) {
    connection.responses.clear();
    const CsvFile file = open_lines({std::string("User") + delimiter + " ad "});
    EXPECT_EQ(file.get_delimiter(), delimiter);
    EXPECT_EQ(file.get_column_names(), (Strings{"User", "ad"}));
  }
}

TEST_F(CsvFileTest, DoesNotSplitQuotedNames) {
  EXPECT_EQ(open_lines({R"(user,"cost, EUR",ad)"}).get_column_names(),
            (Strings{"user", "cost, EUR", "ad"}));
}

TEST_F(CsvFileTest, SkipsMultilineTitleAsOneRow) {
  connection.add_response("skip = 1,", {Strings{"user"}});
  const CsvFile file = open_lines({R"("Report)", R"(by user")", "user,ad", "1,2"});
  EXPECT_EQ(file.get_column_names(), (Strings{"user", "ad"}));
  EXPECT_NE(file.build_scan_sql({"VARCHAR", "VARCHAR"}).find("skip = 2,"), std::string::npos);
}

TEST_F(CsvFileTest, UsesWidestLineIfNoExpectedNameMatches) {
  EXPECT_EQ(open_lines({"Report", "a;b;c", "1;2;3"}).get_column_names(), (Strings{"a", "b", "c"}));
}

TEST_F(CsvFileTest, ReportsNumberAndContentOfMalformedLine) {
  const CsvFile file = open_lines({"user,ad"});
  connection.add_response("FROM reject_errors",
                          {Numbers{7}, Strings{"TOO MANY COLUMNS"}, Strings{"1,2,3\n"}});
  EXPECT_TRUE(
      throws_input_error([&] { file.execute_scan("SELECT 1"); },
                         R"(line 7 of "log.csv", "1,2,3", has more values than the 2 columns)"));
}

TEST_F(CsvFileTest, RejectsSpreadsheetByExtension) {
  EXPECT_TRUE(
      throws_input_error([&] { return CsvFile("log.XLSX", "", {}, database); }, "Give CSV"));
}

}  // namespace
}  // namespace adsegment::io
