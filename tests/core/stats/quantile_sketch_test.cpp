#include "stats/quantile_sketch.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "common/random.hpp"

namespace adsegment::stats {
namespace {

TEST(QuantileSketch, IsBoundedAndIndependentOfPartitioning) {
  RandomStream random(1);
  std::vector<double> numbers(100'000);
  for (double& number : numbers) number = 1e3 * random.draw_uniform() - 300;
  QuantileSketch::Builder builder;
  std::vector<QuantileSketch::Builder> parts(9);
  for (const double number : numbers) {
    builder.add(number);
    parts[random.draw_index(3) * random.draw_index(5)].add(number);
  }
  const QuantileSketch expected = builder.build();
  QuantileSketch merged;
  for (const QuantileSketch::Builder& part : parts) merged += part.build();

  ASSERT_LE(std::ssize(expected.bins), QuantileSketch::kMaxBins);
  ASSERT_EQ(merged.bins.size(), expected.bins.size());
  std::sort(numbers.begin(), numbers.end());
  Index cumulative_count = 0;
  for (Index i = 0; i < std::ssize(expected.bins); ++i) {
    ASSERT_EQ(merged.bins[i].min_value, numbers[cumulative_count]);
    ASSERT_EQ(merged.bins[i].count, expected.bins[i].count);
    cumulative_count += merged.bins[i].count;
  }
}

}  // namespace
}  // namespace adsegment::stats
