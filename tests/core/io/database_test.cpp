#include "io/database.hpp"

#include <string>

#include "io/fixture.hpp"

namespace adsegment::io {
namespace {

using DatabaseTest = IoTest;

TEST_F(DatabaseTest, QuotingDoublesOnlyTheEnclosingQuoteCharacter) {
  EXPECT_EQ(quote_sql_string(R"(it's "a"\)"), R"('it''s "a"\')");
  EXPECT_EQ(quote_sql_identifier(R"(it's "a")"), R"("it's ""a""")");
  EXPECT_EQ(format_sql_list({"a'b", ""}), "['a''b', '']");
  EXPECT_EQ(format_sql_list({}), "[]");
}

TEST_F(DatabaseTest, FirstStatementDisablesExtensionLoading) {
  for (const char* setting :
       {"autoinstall_known_extensions = false", "autoload_known_extensions = false"}) {
    EXPECT_NE(connection.statements.front().find(setting), std::string::npos) << setting;
  }
}

TEST_F(DatabaseTest, ErrorHasTableNameAndFirstLineWithoutErrorClass) {
  connection.error = "rapi_prepare: IO Error: disk is full\nLINE 1: SELECT 1";
  EXPECT_EQ(database.try_execute("SELECT 1").error, connection.error);
  try {
    database.execute("SELECT 1");
    FAIL() << "no InputError was thrown";
  } catch (const InputError& error) {
    EXPECT_STREQ(error.what(), "events: its files cannot be read. disk is full");
  }
}

}  // namespace
}  // namespace adsegment::io
