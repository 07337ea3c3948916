#include "lda/gpu/gpu_inference.hpp"

#include <algorithm>
#include <cstddef>

#include "common/parallel.hpp"

namespace adsegment::lda::gpu {
namespace {

// The kernels read a TokenTable::Token as a TokenRecord.
static_assert(sizeof(TokenTable::Token) == 32 && offsetof(TokenTable::Token, size) == 8 &&
              offsetof(TokenTable::Token, topics) == 12 &&
              offsetof(TokenTable::Token, votes) == 24);

InferenceInput make_inference_input(const TokenTable& table, const std::vector<Code>& codes,
                                    Index membership_count) {
  InferenceInput input;
  input.topic_count = table.get_topic_count();
  input.token_count = std::ssize(table.tokens);
  input.tokens = table.tokens.data();
  input.sparse_size = table.sparse_counts.size();
  input.sparse = table.sparse_counts.data();
  input.dense_size = std::ssize(table.dense_counts);
  input.dense = table.dense_counts.data();
  input.scales = table.scales.data();
  input.alpha = table.alpha.data();
  input.topics_by_alpha = table.topics_by_descending_alpha.data();
  input.alpha_sum = table.alpha_sum;
  input.eta = table.eta;
  input.uses_counts = table.weighting == Weighting::kCount;
  input.code_count = std::ssize(codes);
  input.codes = codes.data();
  input.membership_count = membership_count;
  return input;
}

}  // namespace

RaggedArray<SegmentAssignment> assign_top_segments(
    const TokenTable& table, const RaggedArray<audience::TokenCount>& documents,
    const std::vector<Code>& codes, Index segment_count, Accelerator& accelerator,
    const Context& context) {
  const Index row_size = std::min(segment_count, table.get_topic_count());
  Buffer<Index> offsets(documents.size() + 1);
  offsets[0] = 0;
  Buffer<SegmentAssignment> rows(documents.size() * row_size);
  const auto copy_batch = [&](const InferenceBatch& batch) {
    const Index first = batch.first_user;
    const Index user_count = std::ssize(batch.known_token_counts);
    for (Index i = 0; i < user_count; ++i) {
      offsets[first + i + 1] =
          offsets[first + i] + (batch.known_token_counts[i] > 0 ? row_size : 1);
    }
    for_each_index(context, make_even_blocks(user_count), [&](Index i) {
      const auto user = static_cast<Code>(first + i);
      const std::int32_t known_count = batch.known_token_counts[i];
      if (known_count == 0) {
        rows[offsets[user]] = {user, 0, 1, 0};
        return;
      }
      for (Index rank = 0; rank < row_size; ++rank) {
        const auto [topic, weight] = batch.memberships[i * row_size + rank];
        rows[offsets[user] + rank] = {user, topic + 1, weight, known_count};
      }
    });
    context.poll();
  };
  accelerator.upload_corpus(documents)->infer_memberships(
      make_inference_input(table, codes, row_size), copy_batch);
  rows.resize(offsets.back());
  return {std::move(offsets), std::move(rows)};
}

Array<Label> label_users(const TokenTable& table,
                         const RaggedArray<audience::TokenCount>& documents,
                         Accelerator& accelerator, const Context& context) {
  Buffer<Label> labels(documents.size());
  const auto copy_batch = [&](const InferenceBatch& batch) {
    std::transform(batch.memberships.begin(), batch.memberships.end(),
                   labels.begin() + batch.first_user,
                   [](IndexedValue top) { return static_cast<Label>(top.index + 1); });
    context.advance_progress(static_cast<double>(batch.memberships.size()) /
                             static_cast<double>(documents.size()));
  };
  accelerator.upload_corpus(documents)->infer_memberships(make_inference_input(table, {}, 1),
                                                          copy_batch);
  return labels;
}

}  // namespace adsegment::lda::gpu
