#include "evaluation/matching.hpp"

#include <numeric>

#include "common/random.hpp"
#include "support.hpp"

namespace adsegment::evaluation {
namespace {

using LinearAssignment = CoreTest;

TEST_F(LinearAssignment, IsOptimalOverAllPermutations) {
  for (int seed = 0; seed < 300; ++seed) {
    RandomStream random(mix_bits(seed));
    const Index size = 1 + seed % 6;
    std::vector<float> gains(size * size);
    for (float& gain : gains) gain = static_cast<float>(random.draw_index(seed % 2 == 0 ? 3 : 100));
    const auto compute_total_gain = [&](const std::vector<std::int32_t>& columns) {
      float sum = 0;
      for (Index row = 0; row < size; ++row) sum += gains[row * size + columns[row]];
      return sum;
    };
    const std::vector<std::int32_t> assignment = solve_linear_assignment(gains, size, context);
    std::vector<std::int32_t> permutation(size);
    std::iota(permutation.begin(), permutation.end(), 0);
    ASSERT_TRUE(std::is_permutation(assignment.begin(), assignment.end(), permutation.begin()));
    do {
      ASSERT_LE(compute_total_gain(permutation), compute_total_gain(assignment));
    } while (std::next_permutation(permutation.begin(), permutation.end()));
  }
}

}  // namespace
}  // namespace adsegment::evaluation
