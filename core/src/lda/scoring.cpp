#include "lda/scoring.hpp"

#include "common/hash.hpp"
#include "common/ragged_builders.hpp"
#include "lda/gpu/gpu_inference.hpp"

namespace adsegment::lda {
namespace {

constexpr Index kTokensPerBlock = 16'384;

PerWorker<Inference> make_worker_inferences(const TokenTable& table, const Context& context) {
  return {context, [&table] { return Inference(table); }};
}

// Calls `body(user, worker)` for each user in `blocks`, and reports progress after each block.
void for_each_user(const Context& context, const Blocks& blocks,
                   const std::function<void(Index, int)>& body) {
  run_tasks(context, std::ssize(blocks), [&](Index task, int worker) {
    for (Index user = blocks[task].begin; user < blocks[task].end; ++user) body(user, worker);
    context.advance_progress(1 / static_cast<double>(blocks.size()));
  });
}

}  // namespace

RaggedArray<SegmentAssignment> assign_top_segments(
    const TokenTable& table, const RaggedArray<audience::TokenCount>& documents, Index n,
    const Context& context) {
  if (gpu::Accelerator* accelerator = context.get_accelerator()) {
    return gpu::assign_top_segments(table, documents, {}, n, *accelerator, context);
  }
  auto inferences = make_worker_inferences(table, context);
  const auto append_assignments = [&](Index user, std::vector<SegmentAssignment>& output,
                                      int worker) {
    const auto code = static_cast<Code>(user);
    inferences[worker].prefetch_document(documents[std::min(user + 1, documents.size() - 1)]);
    const auto known_count = static_cast<std::int32_t>(inferences[worker].fit(documents[user]));
    if (known_count == 0) {
      output.push_back({code, 0, 1, 0});
      return;
    }
    for (const auto [topic, weight] : inferences[worker].get_top_topics(n)) {
      output.push_back({code, topic + 1, weight, known_count});
    }
  };
  return build_ragged_array<SegmentAssignment>(context, documents.make_blocks(kTokensPerBlock),
                                               append_assignments);
}

Array<Label> label_users(const TokenTable& table,
                         const RaggedArray<audience::TokenCount>& documents,
                         const Context& context) {
  if (gpu::Accelerator* accelerator = context.get_accelerator()) {
    return gpu::label_users(table, documents, *accelerator, context);
  }
  auto inferences = make_worker_inferences(table, context);
  Buffer<Label> labels(documents.size());
  for_each_user(context, documents.make_blocks(kTokensPerBlock), [&](Index user, int worker) {
    Inference& inference = inferences[worker];
    inference.prefetch_document(documents[std::min(user + 1, documents.size() - 1)]);
    labels[user] =
        inference.fit(documents[user]) == 0 ? 0 : inference.get_top_topics(1)[0].topic + 1;
  });
  return labels;
}

HeldOutScore& HeldOutScore::operator+=(const HeldOutScore& other) {
  log_probability += other.log_probability;
  token_count += other.token_count;
  unseen_token_count += other.unseen_token_count;
  return *this;
}

HeldOutScore score_held_out_tokens(const TokenTable& table, const audience::Corpus& corpus,
                                   const std::vector<Code>& codes, const std::vector<Code>& users,
                                   std::uint64_t seed, const Context& context) {
  auto inferences = make_worker_inferences(table, context);
  const std::uint64_t key = salt_seed(seed, Salt::kHiddenTokens);
  return sum_blocks(
      context, make_even_blocks(std::ssize(users), 256), [&](Block block, int worker) {
        HeldOutScore score;
        std::vector<audience::TokenCount> observed;
        std::vector<audience::TokenCount> held_out;
        for (Index i = block.begin; i < block.end; ++i) {
          const std::uint64_t user_key = combine_hash(key, corpus.users.hash_id(users[i]));
          observed.clear();
          held_out.clear();
          for (const auto [token, count] : corpus.documents[users[i]]) {
            const Code code = codes.empty() ? token : codes[token];
            if (!table.is_known_token(code)) {
              ++score.unseen_token_count;
              continue;
            }
            const bool is_held_out =
                reduce_to_range(combine_hash(user_key, corpus.vocabulary.tokens.hash_id(token)),
                                4) == 0;
            (is_held_out ? held_out : observed).push_back({code, count});
          }
          if (held_out.empty()) continue;
          const bool is_fitted = inferences[worker].fit(observed) > 0;
          for (const auto [token, count] : held_out) {
            const double probability = is_fitted
                                           ? inferences[worker].compute_token_probability(token)
                                           : table.tokens[token].prior_mass / table.alpha_sum;
            score.log_probability += count * std::log(probability);
            score.token_count += count;
          }
        }
        return score;
      });
}

}  // namespace adsegment::lda
