#include "evaluation/matching.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace adsegment::evaluation {
namespace {

// Only a token's largest topic counts are used: a token in more topics barely discriminates between
// them, and its cost is quadratic in their number.
constexpr Index kMaxTopicsPerToken = 16;

void compute_sqrt_counts(std::span<const lda::TopicCount> counts,
                         std::vector<lda::TopicCount>& roots, std::vector<double>& norms) {
  roots.assign(counts.begin(), counts.end());
  if (std::ssize(counts) > kMaxTopicsPerToken) {
    std::nth_element(roots.begin(), roots.begin() + kMaxTopicsPerToken, roots.end(),
                     [](lda::TopicCount a, lda::TopicCount b) {
                       return std::pair(a.count, b.topic) > std::pair(b.count, a.topic);
                     });
    roots.resize(kMaxTopicsPerToken);
  }
  for (lda::TopicCount& entry : roots) {
    norms[entry.topic] += entry.count;
    entry.count = std::sqrt(entry.count);
  }
}

std::vector<float> compute_similarities(const lda::Topics& topics, const lda::Topics& reference,
                                        const Context& context) {
  const Index k = topics.size();
  std::vector<float> products(k * k);
  std::vector<double> row_norms(k);
  std::vector<double> column_norms(k);
  std::vector<lda::TopicCount> rows;
  std::vector<lda::TopicCount> columns;
  for (const Block block : topics.by_token.make_blocks()) {
    for (Index token = block.begin; token < block.end; ++token) {
      compute_sqrt_counts(topics.by_token[token], rows, row_norms);
      compute_sqrt_counts(reference.by_token[token], columns, column_norms);
      for (const lda::TopicCount row : rows) {
        for (const lda::TopicCount column : columns)
          products[row.topic * k + column.topic] += row.count * column.count;
      }
    }
    context.poll();
  }
  for (Index index = 0; index < k * k; ++index) {
    if (products[index] > 0)
      products[index] /=
          static_cast<float>(std::sqrt(row_norms[index / k] * column_norms[index % k]));
  }
  return products;
}

}  // namespace

// Hungarian algorithm: augments each row along the shortest path to an unassigned column.
std::vector<std::int32_t> solve_linear_assignment(const std::vector<float>& scores, Index size,
                                                  const Context& context) {
  std::vector<std::int32_t> column_by_row(size, -1);
  std::vector<std::int32_t> row_by_column(size, -1);
  std::vector<double> potentials(size);
  for (std::int32_t start_row = 0; start_row < size; ++start_row) {
    std::vector<double> costs(size, std::numeric_limits<double>::infinity());
    std::vector<std::int32_t> predecessors(size);
    Mask visited(size);
    std::int32_t column = -1;
    double offset = 0;
    for (std::int32_t row = start_row; row >= 0; row = row_by_column[column]) {
      if (column >= 0) offset = costs[column] - (potentials[column] - scores[row * size + column]);
      column = -1;
      for (std::int32_t candidate = 0; candidate < size; ++candidate) {
        if (visited[candidate] != 0) continue;
        const double cost = offset + potentials[candidate] - scores[row * size + candidate];
        if (cost < costs[candidate]) {
          costs[candidate] = cost;
          predecessors[candidate] = row;
        }
        // On ties, prefers an unassigned column, which ends the search.
        if (column < 0 || costs[candidate] < costs[column] ||
            (costs[candidate] == costs[column] && row_by_column[candidate] < 0)) {
          column = candidate;
        }
      }
      visited[column] = 1;
    }
    for (Index candidate = 0; candidate < size; ++candidate) {
      if (visited[candidate] != 0) potentials[candidate] += costs[column] - costs[candidate];
    }
    while (column >= 0) {
      row_by_column[column] = predecessors[column];
      std::swap(column_by_row[row_by_column[column]], column);
    }
    context.poll();
  }
  return column_by_row;
}

TopicMatching match_topics(const lda::Topics& topics, const lda::Topics& reference,
                           const Context& context) {
  const Index k = topics.size();
  const std::vector<float> similarities = compute_similarities(topics, reference, context);
  TopicMatching matching{solve_linear_assignment(similarities, k, context)};
  for (Index topic = 0; topic < k; ++topic) {
    matching.mean_similarity +=
        similarities[topic * k + matching.reference_topics[topic]] / static_cast<double>(k);
  }
  return matching;
}

}  // namespace adsegment::evaluation
