#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "lda/topics.hpp"

namespace adsegment::lda {

// Topics in a memory layout for inference. P(token | topic) = (count + `eta`) * `scales[topic]`.
struct TokenTable {
  static constexpr int kVoteCount = 6;

  // 32 bytes, half a cache line: the only per-token data that candidate selection reads.
  struct alignas(32) Token {
    // The sum over topics of alpha * P(token | topic), or 0 for an unknown token.
    float prior_mass;
    // The offset and length of the token's counts in `sparse_counts`. For a token with too many
    // counts to scan, `start` is its row in `dense_counts` and `size` is -1.
    std::uint32_t start;
    std::int32_t size;
    // The topics that contribute most to `prior_mass`, and their fractions of it, quantised
    // to 1..255.
    std::array<std::uint16_t, kVoteCount> topics;
    std::array<std::uint8_t, kVoteCount> votes;
  };

  Buffer<Token> tokens;
  Array<TopicCount> sparse_counts;
  Buffer<float> dense_counts;
  std::vector<float> scales;
  std::vector<float> alpha;
  std::vector<std::int32_t> topics_by_descending_alpha;
  float alpha_sum = 0;
  float eta = 0;
  Weighting weighting = Weighting::kBinary;

  Index get_topic_count() const { return std::ssize(alpha); }
  bool is_known_token(Code token) const { return token >= 0 && tokens[token].prior_mass > 0; }
};

// Throws InputError if `topics` has more than `kMaxModelCounts` counts.
TokenTable build_token_table(const Topics& topics, const Context& context);

}  // namespace adsegment::lda
