#include "lda/gpu/gpu_inference.hpp"

#include <algorithm>

#include "lda/gpu/gpu_support.hpp"
#include "lda/model.hpp"

namespace adsegment::lda::gpu {
namespace {

using GpuInference = GpuTest;
using TokenRows = RaggedArray<audience::TokenCount>;

// Appends users with no token, with an unseen token, and with from 31 to all tokens.
TokenRows add_edge_cases(const TokenRows& documents, Index token_count) {
  std::vector offsets(documents.offsets.begin(), documents.offsets.end());
  std::vector items(documents.items.begin(), documents.items.end());
  offsets.push_back(std::ssize(items));
  items.push_back({kNoCode, 1});
  offsets.push_back(std::ssize(items));
  for (const Index length : {Index{31}, Index{32}, Index{100}, token_count}) {
    items.push_back({kNoCode, 2});
    for (Code token = 0; token < length; ++token) items.push_back({token, 1.5F});
    offsets.push_back(std::ssize(items));
  }
  return {offsets, items};
}

bool are_identical(const RaggedArray<SegmentAssignment>& left,
                   const RaggedArray<SegmentAssignment>& right) {
  return std::ranges::equal(left.offsets, right.offsets) &&
         std::ranges::equal(left.items, right.items, [](const auto& a, const auto& b) {
           return a.user == b.user && a.segment == b.segment && a.weight == b.weight &&
                  a.known_token_count == b.known_token_count;
         });
}

TEST_F(GpuInference, SegmentsAndWeightsEqualThoseOfTheCpu) {
  const audience::Corpus corpus = simulate_corpus(1'000, 30, context);
  const TokenRows documents = add_edge_cases(corpus.documents, corpus.vocabulary.tokens.size());
  for (const Index k : {2, 16, 17, 150}) {
    const Weighting weighting = k % 2 == 0 ? Weighting::kCount : Weighting::kBinary;
    const TokenTable table = build_token_table(
        fit_model(corpus, make_settings(k, 6, weighting), context).topics, context);
    EXPECT_TRUE(std::ranges::equal(lda::label_users(table, documents, gpu_context),
                                   lda::label_users(table, documents, context)));
    for (const Index n : {1, 3, 40}) {
      EXPECT_TRUE(are_identical(lda::assign_top_segments(table, documents, n, gpu_context),
                                lda::assign_top_segments(table, documents, n, context)))
          << "k = " << k << ", n = " << n;
    }
  }
}

TEST_F(GpuInference, RecodesTokensAndSplitsBatchesToFitMemory) {
  const LdaModel model =
      fit_model(simulate_corpus(200, 10, context), make_settings(20, 4), context);
  const TokenTable table = build_token_table(model.topics, context);
  const audience::Corpus corpus = simulate_corpus(2'000, 10, context);
  const std::vector<Code> codes = match_tokens(model, corpus);
  Accelerator small_device(open_host_backend(1'000'000));
  EXPECT_TRUE(
      are_identical(assign_top_segments(table, corpus.documents, codes, 2, small_device, context),
                    lda::assign_top_segments(
                        table, recode_documents(corpus.documents, codes, context), 2, context)));
  EXPECT_EQ(label_users(table, {}, small_device, context).size(), 0);
}

}  // namespace
}  // namespace adsegment::lda::gpu
