#include "lda/token_table.hpp"

#include <algorithm>
#include <numeric>

#include "adsegment/common/error.hpp"
#include "adsegment/common/limits.hpp"
#include "common/format.hpp"

namespace adsegment::lda {
namespace {

// Sets the votes and prior mass of `token`. `scaled_alpha[k]` is alpha[k] * scales[k], and
// `smoothing_mass` is eta times the sum of `scaled_alpha`.
void fill_votes(TokenTable::Token& token, std::span<const TopicCount> counts,
                const std::vector<double>& scaled_alpha, double smoothing_mass) {
  constexpr int kLastIndex = TokenTable::kVoteCount - 1;
  std::array<double, TokenTable::kVoteCount> contributions{};
  token.topics.fill(counts[0].topic);
  double mass = smoothing_mass;
  for (const auto [topic, count] : counts) {
    const double contribution = count * scaled_alpha[topic];
    mass += contribution;
    if (contribution <= contributions[kLastIndex]) continue;
    int index = kLastIndex;
    for (; index > 0 && contributions[index - 1] < contribution; --index) {
      contributions[index] = contributions[index - 1];
      token.topics[index] = token.topics[index - 1];
    }
    contributions[index] = contribution;
    token.topics[index] = topic;
  }
  for (int i = 0; i <= kLastIndex; ++i)
    token.votes[i] = static_cast<std::uint8_t>(1 + 254 * contributions[i] / mass);
  token.prior_mass = static_cast<float>(mass);
}

}  // namespace

TokenTable build_token_table(const Topics& topics, const Context& context) {
  if (topics.by_token.items.size() > kMaxModelCounts) {
    throw InputError("The model holds " + format_count(topics.by_token.items.size(), "count") +
                     ", above the limit of " + format_integer(kMaxModelCounts) +
                     ". Refit the model with a lower `k` or `max_users`.");
  }
  const Index k = topics.size();
  const std::vector<double> scales = topics.compute_scales();
  TokenTable table;
  table.weighting = topics.weighting;
  table.eta = static_cast<float>(topics.eta);
  table.scales.assign(scales.begin(), scales.end());
  table.alpha.assign(topics.alpha.begin(), topics.alpha.end());
  table.alpha_sum =
      static_cast<float>(std::accumulate(topics.alpha.begin(), topics.alpha.end(), 0.0));
  table.topics_by_descending_alpha.resize(k);
  std::iota(table.topics_by_descending_alpha.begin(), table.topics_by_descending_alpha.end(), 0);
  std::stable_sort(table.topics_by_descending_alpha.begin(), table.topics_by_descending_alpha.end(),
                   [&](Index a, Index b) { return table.alpha[a] > table.alpha[b]; });

  // This threshold limits a dense row to a small multiple of the size of its sparse counts.
  const Index max_sparse_size = std::max<Index>(24, k / 16);
  std::uint32_t dense_row_count = 0;
  table.sparse_counts = topics.by_token.items;
  table.tokens.resize(topics.by_token.size());
  for (Index token = 0; token < topics.by_token.size(); ++token) {
    const auto size = static_cast<std::int32_t>(std::ssize(topics.by_token[token]));
    const auto start = static_cast<std::uint32_t>(topics.by_token.offsets[token]);
    table.tokens[token] = {0,
                           size > max_sparse_size ? dense_row_count++ : start,
                           size > max_sparse_size ? -1 : size,
                           {},
                           {}};
  }
  table.dense_counts.resize(dense_row_count * k);

  std::vector<double> scaled_alpha(k);
  std::transform(scales.begin(), scales.end(), topics.alpha.begin(), scaled_alpha.begin(),
                 std::multiplies<>());
  const double smoothing_mass =
      topics.eta * std::accumulate(scaled_alpha.begin(), scaled_alpha.end(), 0.0);
  for_each_index(context, topics.by_token.make_blocks(16'384), [&](Index code) {
    TokenTable::Token& token = table.tokens[code];
    if (token.size != 0) fill_votes(token, topics.by_token[code], scaled_alpha, smoothing_mass);
    if (token.size >= 0) return;
    float* row = &table.dense_counts[token.start * k];
    std::fill_n(row, k, 0.0F);
    for (const auto [topic, count] : topics.by_token[code]) row[topic] = count;
  });
  return table;
}

}  // namespace adsegment::lda
