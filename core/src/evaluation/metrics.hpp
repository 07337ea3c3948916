#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "evaluation/selection.hpp"
#include "stats/mean.hpp"

namespace adsegment::evaluation {

// A metric of `chosen`, a subset of the counts `ad`. It is missing if its denominator is 0.
struct Metric {
  const char* name;
  double (*compute)(const Counts& chosen, const Counts& ad);
};

// Every table and array of metrics is derived from this list.
constexpr Metric kMetrics[] = {
    {"lift", [](const Counts& chosen,
                const Counts& ad) { return chosen.compute_ctr() / ad.compute_ctr() - 1; }},
    {"precision", [](const Counts& chosen, const Counts& /*ad*/) { return chosen.compute_ctr(); }},
    {"recall",
     [](const Counts& chosen, const Counts& ad) {
       return static_cast<double>(chosen.clicks) / static_cast<double>(ad.clicks);
     }},
    {"f",
     [](const Counts& chosen, const Counts& ad) {
       return 2 * static_cast<double>(chosen.clicks) /
              static_cast<double>(chosen.impressions + ad.clicks);
     }},
};
constexpr int kMetricCount = std::size(kMetrics);

consteval int find_metric_index(std::string_view name) {
  int index = 0;
  while (kMetrics[index].name != name) ++index;
  return index;
}
constexpr int kLift = find_metric_index("lift");
constexpr int kPrecision = find_metric_index("precision");

// One value per element of `kMetrics`.
using Metrics = std::array<double, kMetricCount>;

constexpr Metrics kMissingMetrics = [] {
  Metrics metrics{};
  metrics.fill(kMissing);
  return metrics;
}();

inline Metrics compute_metrics(const Counts& chosen, const Counts& ad) {
  return [&]<std::size_t... kIndices>(std::index_sequence<kIndices...>) {
    return Metrics{kMetrics[kIndices].compute(chosen, ad)...};
  }(std::make_index_sequence<kMetricCount>());
}

// Means over the ads that have a click.
struct MetricMeans {
  std::array<std::array<stats::RunningMean, kMetricCount>, kRuleCount> by_rule;
  stats::RunningMean click_entropy;
  stats::RunningMean click_entropy_per_impression;

  void add(int rule, const Metrics& metrics);
  MetricMeans& operator+=(const MetricMeans& other);
};

// Chooses each ad's best segment and scores it on the same clicks.
MetricMeans score_in_sample(const Cells& cells, const Blocks& blocks, Index k,
                            const Context& context);

// Draws a random label for each of `users`, with probabilities proportional to `segment_sizes`.
Array<lda::Label> shuffle_labels(const Dictionary& users, const std::vector<Index>& segment_sizes,
                                 std::uint64_t seed, const Context& context);

}  // namespace adsegment::evaluation
