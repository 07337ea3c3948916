// Inference and scoring over many users. Token codes index the TokenTable; a negative code is an
// unseen token.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "lda/inference.hpp"
#include "lda/segment_assignment.hpp"

namespace adsegment::lda {

// Returns each user's top `n` segments. A user with no known token gets only segment 0, with
// weight 1.
RaggedArray<SegmentAssignment> assign_top_segments(
    const TokenTable& table, const RaggedArray<audience::TokenCount>& documents, Index n,
    const Context& context);

// Returns each user's top segment.
Array<Label> label_users(const TokenTable& table,
                         const RaggedArray<audience::TokenCount>& documents,
                         const Context& context);

struct HeldOutScore {
  double log_probability = 0;
  double token_count = 0;
  Index unseen_token_count = 0;

  HeldOutScore& operator+=(const HeldOutScore& other);
  double compute_perplexity() const { return std::exp(-log_probability / token_count); }
};

// Holds out a random quarter of the distinct tokens of each of `users`, infers the mixture from the
// remainder, and scores the held-out tokens. `codes` maps token codes of `corpus` to those of
// `table`, or is empty if they are identical.
HeldOutScore score_held_out_tokens(const TokenTable& table, const audience::Corpus& corpus,
                                   const std::vector<Code>& codes, const std::vector<Code>& users,
                                   std::uint64_t seed, const Context& context);

}  // namespace adsegment::lda
