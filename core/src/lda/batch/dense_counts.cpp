#include "lda/batch/dense_counts.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "adsegment/common/limits.hpp"
#include "common/memory.hpp"
#include "common/ragged_builders.hpp"
#include "common/simd.hpp"
#include "common/simd_vector.hpp"

namespace adsegment::lda::batch {
namespace {

constexpr float kEpsilon = 1e-12F;

Blocks make_token_blocks(const DenseCounts& counts) {
  return make_even_blocks(counts.get_token_count(), (1 << 19) / counts.width);
}

}  // namespace

void DenseCounts::rescale(Block tokens, float factor) {
  // Adding and subtracting `kEpsilon` flushes tiny values to 0, avoiding slow denormal arithmetic.
  for (Index offset = tokens.begin * width; offset < tokens.end * width; offset += kLaneCount) {
    (SimdVector<kMinRegisterWidth>::load(&unscaled_counts[offset]) * factor + kEpsilon - kEpsilon)
        .store(&unscaled_counts[offset]);
  }
}

DenseCounts to_dense(const Topics& topics, const Context& context) {
  DenseCounts counts{topics.size(),
                     pad_to_lanes(topics.size()),
                     {},
                     1,
                     {topics.totals.begin(), topics.totals.end()}};
  const Index cell_count = topics.by_token.size() * counts.width;
  const std::string remedy = R"(Use method = "gibbs", or lower `k`.)";
  if (cell_count > kMaxDenseCells) {
    throw InputError(
        "This method holds a value for each token in each segment: " + format_integer(cell_count) +
        ", above the limit of " + format_integer(kMaxDenseCells) + ". " + remedy);
  }
  require_memory(cell_count, sizeof(float), "This method's topics", remedy);
  counts.unscaled_counts.resize(cell_count);
  for_each_index(context, make_token_blocks(counts), [&](Index token) {
    float* row = &counts.unscaled_counts[token * counts.width];
    std::fill_n(row, counts.width, 0.0F);
    for (const auto [topic, count] : topics.by_token[token]) row[topic] = count;
  });
  return counts;
}

RaggedArray<TopicCount> to_sparse(const DenseCounts& counts, double threshold, const Mask& is_known,
                                  const Context& context) {
  const auto scale = static_cast<float>(counts.scale);
  const auto unscaled_threshold = static_cast<float>(threshold / counts.scale);
  const SimdLevel level = get_simd_level();
  const auto append_counts = [&](Index token, std::vector<TopicCount>& output, int /*worker*/) {
    if (is_known[token] == 0) return;
    const float* row = &counts.unscaled_counts[token * counts.width];
    const Index initial_size = std::ssize(output);
    dispatch_simd(level, [&](auto width) {
      for (std::int32_t offset = 0; offset < counts.width; offset += kLaneCount) {
        if (sum_lanes(clamp_min(SimdVector<width>::load(row + offset) - unscaled_threshold, 0)) ==
            0)
          continue;
        for (std::int32_t topic = offset; topic < offset + kLaneCount; ++topic) {
          if (row[topic] > unscaled_threshold) output.push_back({topic, row[topic] * scale});
        }
      }
    });
    if (std::ssize(output) > initial_size) return;
    const float* largest = std::max_element(row, row + counts.topic_count);
    output.push_back(
        {static_cast<std::int32_t>(largest - row), std::max(*largest * scale, kEpsilon)});
  };
  return build_ragged_array<TopicCount>(context, make_token_blocks(counts), append_counts);
}

}  // namespace adsegment::lda::batch
