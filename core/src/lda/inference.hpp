#pragma once

#include <vector>

#include "common/simd.hpp"
#include "common/simd_vector.hpp"
#include "lda/token_table.hpp"

namespace adsegment::lda {

struct Membership {
  std::int32_t topic;
  float weight;
};

// Infers one user's topic mixture from that user's tokens alone. Candidate topics are selected by
// weighted token votes. EM then runs on the candidates in SIMD lanes, with the non-candidates
// pooled at their prior. The cost depends on the document length and barely on the topic count.
class Inference {
 public:
  explicit Inference(const TokenTable& table, SimdLevel level = get_simd_level());

  // Infers the mixture of `document`, skipping unknown tokens. Returns the number of known tokens.
  Index fit(std::span<const audience::TokenCount> document);

  // Prefetches the token table entries that fit() reads for `document`.
  void prefetch_document(std::span<const audience::TokenCount> document) const;

  // Returns the `n` topics with the largest weights, in descending order. The weights of all topics
  // sum to 1. Requires that the last fit() returned a positive count.
  std::span<const Membership> get_top_topics(Index n);
  // Returns the probability that the user's next token is `token`, which must be known. Requires
  // that the last fit() returned a positive count.
  double compute_token_probability(Code token);

 private:
  Index count_votes();
  template <int kWidth>
  void select_candidate_topics(Index voted_topic_count);
  template <int kWidth>
  void assign_candidate_lanes();
  void prefetch_dense_counts(Code token) const;
  template <int kWidth>
  void gather_topic_counts(Code token, float* row) const;
  template <int kWidth>
  float convert_to_probabilities(Code token, float* row) const;
  template <int kWidth, Index kFixedWidth>
  void run_em_steps();

  const TokenTable* table_;
  SimdLevel simd_level_;
  std::vector<audience::TokenCount> tokens_;
  std::vector<float> votes_;
  std::vector<std::int32_t> keys_;
  std::vector<std::int32_t> sorted_keys_;

  // The row width, a multiple of `kLanes`. Unused lanes have zero probability and zero prior.
  Index width_ = 0;
  std::vector<std::int32_t> candidates_;
  // The lane of each topic, or -1 for a non-candidate.
  std::vector<std::int32_t> lane_by_topic_;
  std::vector<float> scales_;
  std::vector<float> alpha_;
  // One row per token: its probability in each candidate topic.
  Buffer<float> probabilities_;
  std::vector<float> counts_;
  std::vector<float> non_candidate_masses_;
  // Each candidate's expected token count plus alpha.
  std::vector<float> weights_;
  std::vector<float> sums_;
  // The weight of a non-candidate topic is its alpha times this factor.
  float non_candidate_scale_ = 1;
  float total_weight_ = 1;
  std::vector<Membership> top_topics_;
};

}  // namespace adsegment::lda
