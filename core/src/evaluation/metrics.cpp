#include "evaluation/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/random.hpp"

namespace adsegment::evaluation {
namespace {

// Returns the sum of c log2(c) over the click counts c of `cells`. Both entropies derive from it.
double sum_clicks_log_clicks(std::span<const Cell> cells) {
  double sum = 0;
  for (const Cell& cell : cells) {
    const auto clicks = static_cast<double>(cell.training.clicks);
    if (clicks > 1) sum += clicks * std::log2(clicks);
  }
  return sum;
}

}  // namespace

void MetricMeans::add(int rule, const Metrics& metrics) {
  for (int metric = 0; metric < kMetricCount; ++metric) by_rule[rule][metric].add(metrics[metric]);
}

MetricMeans& MetricMeans::operator+=(const MetricMeans& other) {
  for (int rule = 0; rule < kRuleCount; ++rule) {
    for (int metric = 0; metric < kMetricCount; ++metric)
      by_rule[rule][metric] += other.by_rule[rule][metric];
  }
  click_entropy += other.click_entropy;
  click_entropy_per_impression += other.click_entropy_per_impression;
  return *this;
}

MetricMeans score_in_sample(const Cells& cells, const Blocks& blocks, Index k,
                            const Context& context) {
  return sum_blocks(context, blocks, [&](Block block, int /*worker*/) {
    MetricMeans means;
    for (Index ad = block.begin; ad < block.end; ++ad) {
      const Counts total = compute_training_totals(cells[ad]).counts;
      if (total.clicks == 0) continue;
      const auto best = select_best_cells(cells[ad], k);
      for (int rule = 0; rule < kRuleCount; ++rule) {
        means.add(rule, best[rule] != nullptr ? compute_metrics(best[rule]->training, total)
                                              : kMissingMetrics);
      }
      const double sum = sum_clicks_log_clicks(cells[ad]);
      const auto compute_entropy = [&](Index denominator) {
        const auto count = static_cast<double>(denominator);
        return (static_cast<double>(total.clicks) * std::log2(count) - sum) / count;
      };
      means.click_entropy.add(compute_entropy(total.clicks));
      means.click_entropy_per_impression.add(compute_entropy(total.impressions));
    }
    return means;
  });
}

Array<lda::Label> shuffle_labels(const Dictionary& users, const std::vector<Index>& segment_sizes,
                                 std::uint64_t seed, const Context& context) {
  std::vector<double> cumulative_sizes(segment_sizes.begin(), segment_sizes.end());
  std::partial_sum(cumulative_sizes.begin(), cumulative_sizes.end(), cumulative_sizes.begin());
  const std::uint64_t key = salt_seed(seed, Salt::kShuffle);
  Buffer<lda::Label> shuffled(users.size());
  for_each_index(context, make_even_blocks(users.size()), [&](Index user) {
    const double draw = RandomStream(combine_hash(key, users.hash_id(user))).draw_uniform() *
                        cumulative_sizes.back();
    shuffled[user] = static_cast<lda::Label>(
        std::upper_bound(cumulative_sizes.begin(), cumulative_sizes.end() - 1, draw) -
        cumulative_sizes.begin());
  });
  return shuffled;
}

}  // namespace adsegment::evaluation
