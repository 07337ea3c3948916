#include "common/ragged_builders.hpp"

#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "inputs.hpp"

namespace adsegment::inline common {
namespace {

using RaggedBuildersTest = CoreTest;
using NestedIndices = std::vector<std::vector<Index>>;

NestedIndices to_nested(const RaggedArray<Index>& array) {
  NestedIndices groups(array.size());
  for (Index group = 0; group < array.size(); ++group) groups[group] = to_vector(array[group]);
  return groups;
}

TEST_F(RaggedBuildersTest, BuildConcatenatesBlocksAndRetainsEmptyGroups) {
  const auto fill_group = [](Index group, std::vector<Index>& output, int /*worker*/) {
    output.insert(output.end(), group % 3, group);
  };
  EXPECT_EQ(to_nested(build_ragged_array<Index>(context, make_even_blocks(5, 2), fill_group)),
            (NestedIndices{{}, {1}, {2, 2}, {}, {4}}));
  EXPECT_EQ(to_nested(build_ragged_array<Index>(context, {}, fill_group)), NestedIndices{});
}

TEST_F(RaggedBuildersTest, CompactRetainsPrefixOfEachGroup) {
  auto groups = allocate_ragged_array<Index>(context, make_even_blocks(3, 2),
                                             [](Index group, int /*worker*/) { return group + 1; });
  std::iota(groups.items.begin(), groups.items.end(), 0);
  const auto drop_last = [](Index /*group*/, std::span<Index> items) {
    return std::ssize(items) - 1;
  };
  EXPECT_EQ(to_nested(compact_groups(context, std::move(groups), drop_last)),
            (NestedIndices{{}, {1}, {3, 4}}));
}

TEST_F(RaggedBuildersTest, GroupingAllowsAnyNumberOfItemsPerSource) {
  const auto emit_divisors = [](Index source, const auto& emit) {
    for (const Index divisor : {2, 3}) {
      if (source % divisor == 0) emit(divisor, source);
    }
  };
  EXPECT_EQ(to_nested(group_items<Index>(context, 7, 5, emit_divisors)),
            (NestedIndices{{}, {}, {0, 2, 4, 6}, {0, 3, 6}, {}}));
}

}  // namespace
}  // namespace adsegment::inline common
