#include "table/reader.hpp"

#include <vector>

#include "inputs.hpp"

namespace adsegment::inline table {
namespace {

// Returns a reader of columns `names`. Each has one row, whose value is the column's index.
TableReader make_index_reader(const Strings& names, const ColumnMap& columns = {}) {
  return {"events",
          {names, [](Index index) { return Column(std::vector{index}); }},
          {"user", "ad"},
          columns};
}

double find_user_column(const Strings& names, const ColumnMap& columns = {}) {
  return make_index_reader(names, columns).read_required_field("user").column.get_number(0);
}

TEST(ReaderTest, PrefersExactNameThenIgnoresCaseAndSeparators) {
  EXPECT_EQ(find_user_column({"USER", "user"}), 1);
  EXPECT_EQ(find_user_column({"users", " U_s.e-r"}), 1);
}

TEST(ReaderTest, RejectsAmbiguousAndMissingColumns) {
  EXPECT_TRUE(throws_input_error([] { find_user_column({"User", "USER"}); }, "could both be"));
  EXPECT_TRUE(throws_input_error([] { find_user_column({"a", "b"}); }, R"(are "a" and "b")"));
}

TEST(ReaderTest, TableSpecificMappingOverridesGeneralMappingAndName) {
  EXPECT_EQ(find_user_column({"user", "a", "b"}, {{"user", "a"}}), 1);
  EXPECT_EQ(find_user_column({"user", "a", "b"}, {{"user", "a"}, {"events.user", "b"}}), 2);
}

TEST(ReaderTest, MappedColumnLosesRoleImpliedByItsName) {
  EXPECT_FALSE(make_index_reader({"ad"}, {{"user", "ad"}}).has_column("ad"));
}

TEST(ReaderTest, FetchesExtraColumnsOnDemand) {
  std::vector<Index> fetched_indices;
  const auto fetch_column = [&](Index index) {
    fetched_indices.push_back(index);
    return Column(Numbers{1});
  };
  const TableReader reader("events", {{"os", "user", "age"}, fetch_column}, {"user"});
  const auto fields = reader.get_extra_fields();
  ASSERT_EQ(fields.size(), 2);
  EXPECT_EQ(fields[1].second().location, R"(events, column "age")");
  EXPECT_EQ(fetched_indices, std::vector<Index>{2});
}

TEST(ReaderTest, RejectsColumnsOfDifferentLengths) {
  const TableReader reader("events", make_frame({{"user", Numbers{1}}, {"ad", Numbers{1, 2}}}),
                           {"user", "ad"});
  reader.read_required_field("user");
  EXPECT_TRUE(throws_input_error([&] { reader.read_required_field("ad"); }, "length differs"));
}

TEST(ReaderTest, RejectsUnusedColumnMapEntry) {
  const TableReader reader = make_index_reader({"id"});
  const auto validate = [&](const char* role, const char* name) {
    TableReader::validate_column_map({{role, name}}, {&reader});
  };
  EXPECT_NO_THROW(validate("user", "id"));
  EXPECT_TRUE(throws_input_error([&] { validate("usr", "id"); }, R"(unknown role "usr")"));
  EXPECT_TRUE(throws_input_error([&] { validate("user", "uid"); }, "no such column"));
}

}  // namespace
}  // namespace adsegment::inline table
