#include "lda/topics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "adsegment/common/interrupt.hpp"

namespace adsegment::lda {

std::vector<double> Topics::compute_scales() const {
  std::vector<double> scales(size());
  for (Index topic = 0; topic < size(); ++topic) {
    scales[topic] =
        1 / (totals[topic] + static_cast<double>(std::max<Index>(known_token_count, 1)) * eta);
  }
  return scales;
}

bool Topics::has_consistent_totals() const {
  const Topics recounted = recompute_totals(*this);
  return recounted.known_token_count == known_token_count &&
         std::equal(totals.begin(), totals.end(), recounted.totals.begin(), recounted.totals.end());
}

Topics recompute_totals(Topics topics) {
  std::vector<double> totals(topics.size());
  for (const TopicCount entry : make_interruptible_range(topics.by_token.items))
    totals[entry.topic] += entry.count;
  topics.totals = std::move(totals);
  topics.known_token_count = 0;
  for (Code token = 0; token < topics.by_token.size(); ++token) {
    if (topics.is_known_token(token)) ++topics.known_token_count;
  }
  return topics;
}

Topics sort_topics_by_size(const Topics& topics, const Context& context) {
  std::vector<std::int32_t> order(topics.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return topics.totals[a] > topics.totals[b]; });
  std::vector<std::int32_t> rank(order.size());
  std::vector<double> alpha(order.size());
  std::vector<double> totals(order.size());
  for (std::int32_t i = 0; i < topics.size(); ++i) {
    rank[order[i]] = i;
    alpha[i] = topics.alpha[order[i]];
    totals[i] = topics.totals[order[i]];
  }
  Buffer<TopicCount> counts(topics.by_token.items.size());
  for_each_index(context, make_even_blocks(std::ssize(counts)), [&](Index i) {
    counts[i] = {rank[topics.by_token.items[i].topic], topics.by_token.items[i].count};
  });
  Topics sorted = topics;
  sorted.by_token.items = std::move(counts);
  sorted.alpha = std::move(alpha);
  sorted.totals = std::move(totals);
  return sorted;
}

double compute_token_entropy(const Topics& topics, const Context& context) {
  const std::vector<double> scales = topics.compute_scales();
  const auto compute_entropy_term = [](double p) { return -p * std::log(p); };
  std::vector<double> zero_count_terms(topics.size());
  std::transform(scales.begin(), scales.end(), zero_count_terms.begin(),
                 [&](double scale) { return compute_entropy_term(topics.eta * scale); });
  const Array<TopicCount>& counts = topics.by_token.items;
  const double nonzero_correction =
      sum_blocks(context, make_even_blocks(counts.size()), [&](Block block, int) {
        double sum = 0;
        for (Index i = block.begin; i < block.end; ++i) {
          const auto [topic, count] = counts[i];
          sum +=
              compute_entropy_term((count + topics.eta) * scales[topic]) - zero_count_terms[topic];
        }
        return sum;
      });
  const double zero_count_sum =
      std::accumulate(zero_count_terms.begin(), zero_count_terms.end(), 0.0);
  return (nonzero_correction + zero_count_sum * static_cast<double>(topics.known_token_count)) /
         static_cast<double>(topics.size());
}

}  // namespace adsegment::lda
