#include "table/dictionary.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "inputs.hpp"

namespace adsegment::inline table {
namespace {

TEST(DictionaryTest, ParsesOnlyCanonicalIntegers) {
  EXPECT_EQ(parse_canonical_integer("0"), 0);
  EXPECT_EQ(parse_canonical_integer("-12"), -12);
  for (const char* text : {"", "-", "-0", "007", "+7", "7.0", " 7", "9223372036854775808"}) {
    EXPECT_EQ(parse_canonical_integer(text), std::nullopt) << text;
  }
}

TEST(DictionaryTest, OrdersIntegersNumericallyBeforeTextInByteOrder) {
  const Dictionary ids = make_dictionary(Strings{"b", "10", "B", "9", "09", "-1"});
  EXPECT_EQ(to_strings(ids), (Strings{"-1", "9", "10", "09", "B", "b"}));
  EXPECT_EQ(ids.find_code("09"), 3);
  EXPECT_EQ(ids.find_code("a"), kNoCode);
  EXPECT_EQ(to_strings(filter_dictionary(ids, {0, 1, 0, 0, 1, 0})), (Strings{"9", "B"}));
}

TEST(DictionaryTest, FindCodesMatchesLinearSearch) {
  RandomStream random(1);
  const Dictionary ids = make_dictionary(draw_integers(random, 500, 1'000));
  const Strings id_strings = to_strings(ids);
  for (const Index query_count : {1, 10, 2'000}) {
    const Dictionary queries = make_dictionary(draw_integers(random, query_count, 1'100));
    std::vector<Code> expected;
    for (const std::string& query : to_strings(queries)) {
      const auto found = std::find(id_strings.begin(), id_strings.end(), query);
      expected.push_back(found == id_strings.end() ? kNoCode
                                                   : static_cast<Code>(found - id_strings.begin()));
    }
    EXPECT_EQ(ids.find_codes(queries), expected);
  }
}

TEST(DictionaryTest, MergeEqualsSetUnion) {
  RandomStream random(1);
  std::vector<Dictionary> dictionaries;
  std::set<double> expected;
  for (int count = 1; count <= 7; ++count) {
    const Numbers ids = draw_integers(random, 20, 200);
    expected.insert(ids.begin(), ids.end());
    dictionaries.push_back(make_dictionary(ids));
    EXPECT_EQ(to_numbers(merge_all_dictionaries(dictionaries).to_column()), to_vector(expected));
  }
}

TEST(DictionaryTest, MergeWidensTypeOnlyIfIdDoesNotFit) {
  const Dictionary narrow{std::vector<std::int64_t>{1}, {}, "int8"};
  EXPECT_EQ(merge_dictionaries(narrow, make_dictionary(Numbers{127})).type, "int8");
  EXPECT_EQ(merge_dictionaries(narrow, make_dictionary(Numbers{128})).type, "int64");
  EXPECT_EQ(merge_dictionaries(narrow, make_dictionary(Strings{"a"})).type, "text");
}

}  // namespace
}  // namespace adsegment::inline table
