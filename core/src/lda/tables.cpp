#include "lda/tables.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "adsegment/common/error.hpp"
#include "adsegment/common/limits.hpp"
#include "common/memory.hpp"
#include "common/ragged_builders.hpp"
#include "lda/segment_names.hpp"

namespace adsegment::lda {
namespace {

// Both sizes include the host's copy of the result.
constexpr Index kBytesPerCell = 16;
constexpr Index kBytesPerMembership = 48;

void validate_result_size(Index cell_count, Index bytes_per_cell, const std::string& description,
                          const std::string& remedy) {
  if (cell_count > kMaxDenseCells) {
    throw InputError(description + " would hold " + format_integer(cell_count) +
                     " values, above the limit of " + format_integer(kMaxDenseCells) + ". " +
                     remedy);
  }
  require_memory(cell_count, bytes_per_cell, description, remedy);
}

// Calls `visit(user, weights)` with the weights of all topics, for each user with a known token.
template <class Visit>
void for_each_mixture(const Topics& topics, const RaggedArray<audience::TokenCount>& documents,
                      const Context& context, const Visit& visit) {
  const TokenTable table = build_token_table(topics, context);
  PerWorker<Inference> inferences(context, [&] { return Inference(table); });
  const Blocks blocks = make_even_blocks(documents.size(), 256);
  run_tasks(context, std::ssize(blocks), [&](Index task, int worker) {
    Inference& inference = inferences[worker];
    std::vector<double> weights(topics.size());
    for (Index user = blocks[task].begin; user < blocks[task].end; ++user) {
      if (inference.fit(documents[user]) == 0) continue;
      for (const auto [topic, weight] : inference.get_top_topics(topics.size()))
        weights[topic] = weight;
      visit(user, weights);
    }
  });
}

// Relevance is w log(probability) + (1 - w) log(lift), with w the value below (Sievert and Shirley,
// 2014).
constexpr double kRelevanceProbabilityWeight = 0.4;

struct TokenRow {
  std::int32_t segment;
  Index size;
  double probability;
  double lift;
};

}  // namespace

Table make_membership_table(const LdaModel& model, const audience::Corpus& corpus, Index n,
                            const Context& context) {
  validate_result_size(corpus.users.size() * std::min(n, model.topics.size()), kBytesPerMembership,
                       "The table", "Lower `n`, or give fewer users at a time.");
  const Array<SegmentAssignment> rows =
      assign_top_segments(build_token_table(model.topics, context),
                          recode_documents(corpus.documents, match_tokens(model, corpus), context),
                          n, context)
          .items;
  const Index unassigned_count = std::count_if(
      rows.begin(), rows.end(), [](SegmentAssignment row) { return row.segment == 0; });
  if (unassigned_count > 0 && unassigned_count == rows.size()) {
    context.show_message(
        "The model knows none of these tokens, so every user is in segment 0. Check that they are "
        "in the same format as the training tokens.");
  }
  Buffer<Code> users(rows.size());
  std::transform(rows.begin(), rows.end(), users.begin(),
                 [](SegmentAssignment row) { return row.user; });
  Table table;
  table.add_column("user", corpus.users.to_column(std::move(users)))
      .add_column("segment", rows, &SegmentAssignment::segment)
      .add_column("weight", rows, [](SegmentAssignment row) { return double{row.weight}; })
      .add_column("known_tokens", rows, &SegmentAssignment::known_token_count)
      .add_column("unseen_tokens", rows, [&](SegmentAssignment row) {
        return static_cast<std::int32_t>(std::ssize(corpus.documents[row.user]) -
                                         row.known_token_count);
      });
  return add_segment_names(std::move(table), model);
}

Array<double> compute_membership_weights(const LdaModel& model, const audience::Corpus& corpus,
                                         Index user_count, const Context& context) {
  const Array<double>& alpha = model.topics.alpha;
  const Index k = alpha.size();
  validate_result_size(user_count * k, kBytesPerCell, "The matrix", "Give fewer users at a time.");
  const double alpha_sum = std::accumulate(alpha.begin(), alpha.end(), 0.0);
  Buffer<double> cells(user_count * k);
  for (Index topic = 0; topic < k; ++topic) {
    std::fill_n(cells.begin() + topic * user_count, user_count, alpha[topic] / alpha_sum);
  }
  for_each_mixture(model.topics,
                   recode_documents(corpus.documents, match_tokens(model, corpus), context),
                   context, [&](Index user, const std::vector<double>& weights) {
                     const Index row = corpus.users.numbers[user] - 1;
                     for (Index topic = 0; topic < k; ++topic) {
                       cells[topic * user_count + row] = weights[topic];
                     }
                   });
  return cells;
}

Table make_token_segment_table(const LdaModel& model, const audience::Corpus& corpus,
                               const Context& context) {
  const Topics& topics = model.topics;
  const std::vector<double> scales = topics.compute_scales();
  const RaggedArray<audience::TokenCount> documents =
      recode_documents(corpus.documents, match_tokens(model, corpus), context);
  std::vector<std::int32_t> segments(documents.items.size());
  for_each_mixture(topics, documents, context, [&](Index user, std::vector<double>& weights) {
    for (Index topic = 0; topic < topics.size(); ++topic) weights[topic] *= scales[topic];
    // Among topics in which a token has no count, none scores higher than `max_weight_topic`.
    const Index max_weight_topic =
        std::max_element(weights.begin(), weights.end()) - weights.begin();
    for (Index item_index = documents.offsets[user]; item_index < documents.offsets[user + 1];
         ++item_index) {
      const Code token = documents.items[item_index].token;
      if (!topics.is_known_token(token)) continue;
      std::pair best(weights[max_weight_topic] * topics.eta, max_weight_topic);
      for (const auto [topic, count] : topics.by_token[token]) {
        best = std::max(best, {weights[topic] * (count + topics.eta), topic});
      }
      segments[item_index] = static_cast<std::int32_t>(best.second + 1);
    }
  });
  const Array<audience::TokenCount>& items = corpus.documents.items;
  Buffer<Code> users(items.size());
  Buffer<Code> tokens(items.size());
  for (Code user = 0; user < documents.size(); ++user) {
    std::fill_n(users.begin() + documents.offsets[user], std::ssize(documents[user]), user);
  }
  std::transform(items.begin(), items.end(), tokens.begin(),
                 std::mem_fn(&audience::TokenCount::token));
  return Table()
      .add_column("user", corpus.users.to_column(std::move(users)))
      .add_column("token", corpus.vocabulary.tokens.to_column(std::move(tokens)))
      .add_column("count", items, [](audience::TokenCount item) { return double{item.count}; })
      .add_column("segment", std::move(segments));
}

Table make_top_token_table(const LdaModel& model, Index n, TokenRanking ranking,
                           const Context& context) {
  const Topics& topics = model.topics;
  const auto by_topic = group_items<audience::TokenCount>(
      context, topics.by_token.size(), topics.size(), [&](Index token, const auto& emit) {
        for (const auto [topic, count] : topics.by_token[token]) {
          emit(topic, {static_cast<Code>(token), count});
        }
      });
  const std::vector<double> scales = topics.compute_scales();
  const double total_count = std::accumulate(topics.totals.begin(), topics.totals.end(), 0.0);
  std::vector<double> shares(topics.by_token.size());
  for (const auto [token, count] : by_topic.items) shares[token] += count / total_count;

  std::vector<TokenRow> rows;
  std::vector<Code> tokens;
  for (std::int32_t topic = 0; topic < topics.size(); ++topic) {
    // Each entry is the negated ranking key, the token and its count.
    std::vector<std::tuple<double, Code, float>> candidates;
    for (const auto [token, count] : by_topic[topic]) {
      const double weight = ranking == TokenRanking::kRelevance ? kRelevanceProbabilityWeight : 1;
      candidates.emplace_back(-count / std::pow(shares[token], 1 - weight), token, count);
    }
    const Index top_count = std::min(n, std::ssize(candidates));
    std::ranges::partial_sort(candidates, candidates.begin() + top_count);
    for (const auto& [key, token, count] : std::span(candidates).first(top_count)) {
      const double probability = (count + topics.eta) * scales[topic];
      rows.push_back(
          {topic + 1, model.segment_sizes[topic + 1], probability, probability / shares[token]});
      tokens.push_back(token);
    }
    context.poll();
  }
  Table table;
  table.add_column("segment", rows, &TokenRow::segment)
      .add_column("size", rows, &TokenRow::size)
      .add_column("token", model.vocabulary.tokens.to_column(std::move(tokens)))
      .add_column("probability", rows, &TokenRow::probability)
      .add_column("lift", rows, &TokenRow::lift);
  return add_segment_names(std::move(table), model);
}

Array<double> compute_topic_probabilities(const Topics& topics, const Context& context) {
  const Index k = topics.size();
  validate_result_size(k * topics.by_token.size(), kBytesPerCell, "The matrix",
                       "Use segment_tokens() for the top tokens.");
  const std::vector<double> scales = topics.compute_scales();
  Buffer<double> cells(k * topics.by_token.size());
  for_each_index(context, make_even_blocks(topics.by_token.size(), 256), [&](Index token) {
    double* column = &cells[token * k];
    for (Index topic = 0; topic < k; ++topic) column[topic] = topics.eta * scales[topic];
    for (const auto [topic, count] : topics.by_token[token]) column[topic] += count * scales[topic];
  });
  return cells;
}

}  // namespace adsegment::lda
