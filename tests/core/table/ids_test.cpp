#include "table/ids.hpp"

#include <set>

#include "common/random.hpp"
#include "support.hpp"

namespace adsegment::inline table {
namespace {

class ReadIds : public CoreTest {
 protected:
  Ids read_column_ids(Column column) { return read_ids({std::move(column), "ids", {}}, context); }
};

TEST_F(ReadIds, NumericAndTextIdsAreEquivalent) {
  const Ids text = read_column_ids(Strings{"7", "007", "-3", "7", ""});
  const Ids numbers = read_column_ids(Numbers{7, -3});
  EXPECT_EQ(text.codes, (Buffer<Code>{1, 2, 0, 1, kNoCode}));
  EXPECT_EQ(text.dictionary.find_codes(numbers.dictionary), (std::vector<Code>{0, 1}));
  EXPECT_EQ(text.dictionary.hash_id(1), numbers.dictionary.hash_id(1));
  EXPECT_NE(text.dictionary.hash_id(1), text.dictionary.hash_id(2));
}

TEST_F(ReadIds, CodesAreRanksForDenseAndSparseIds) {
  for (const Index stride : {Index{1}, Index{1} << 40}) {
    RandomStream random(stride);
    std::vector<Index> ids(5'000);
    for (Index& id : ids) id = (random.draw_index(2'000) - 1'000) * stride;
    const std::set<Index> distinct_ids(ids.begin(), ids.end());
    const Ids actual = read_column_ids(ids);
    for (Index row = 0; row < std::ssize(ids); ++row) {
      ASSERT_EQ(actual.codes[row],
                std::distance(distinct_ids.begin(), distinct_ids.find(ids[row])));
    }
  }
}

TEST_F(ReadIds, InvalidIdsAreRejectedWithRowNumber) {
  EXPECT_TRUE(throws_input_error([&] { read_column_ids(Numbers{1, 2.5}); },
                                 "row 2: 2.5 is not a whole number"));
  EXPECT_TRUE(throws_input_error([&] { read_column_ids(Numbers{0x1p53}); },
                                 "row 1: 9.00719925474099e+15 is too large"));
  EXPECT_TRUE(throws_input_error([&] { read_column_ids(Strings{"a", "caf\xe9"}); },
                                 "row 2: the text is not valid"));
}

}  // namespace
}  // namespace adsegment::inline table
