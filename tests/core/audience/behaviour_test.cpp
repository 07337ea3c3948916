#include "audience/behaviour.hpp"

#include <utility>

#include "audience/fixture.hpp"

namespace adsegment::audience {
namespace {

class BehaviourTest : public CoreTest {
 protected:
  Strings read_matrix(bool is_row_major, Numbers offsets, Numbers indices, Numbers values) {
    const SparseMatrix matrix{2,
                              3,
                              is_row_major,
                              std::move(offsets),
                              std::move(indices),
                              std::move(values),
                              Strings{"v", "u"},
                              Strings{"x", "y", "z"}};
    Removals removals;
    return format_documents(aggregate_behaviour(
        read_behaviour_rows(matrix, "behaviour", {}, removals, context), context));
  }
};

TEST_F(BehaviourTest, ReadsRowMajorAndColumnMajorMatrices) {
  const Strings expected{"u x: 3", "u y: 4", "v x: 1", "v z: 2"};
  EXPECT_EQ(read_matrix(true, {0, 2, 4}, {0, 2, 0, 1}, {1, 2, 3, 4}), expected);
  EXPECT_EQ(read_matrix(false, {0, 2, 3, 4}, {0, 1, 1, 0}, {1, 3, 4, 2}), expected);
}

TEST_F(BehaviourTest, RejectsMatrixIndexOutOfRange) {
  EXPECT_TRUE(throws_input_error([&] { read_matrix(true, {0, 1, 1}, {3}, {1}); },
                                 "not a valid sparse matrix"));
}

}  // namespace
}  // namespace adsegment::audience
