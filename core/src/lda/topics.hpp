#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "adsegment/lda/options.hpp"
#include "audience/corpus.hpp"
#include "common/format.hpp"

namespace adsegment::lda {

inline float get_token_weight(audience::TokenCount entry, Weighting weighting) {
  return weighting == Weighting::kBinary ? 1 : entry.count;
}

struct TopicCount {
  std::int32_t topic;
  float count;

  static constexpr std::tuple kStoredMembers{&TopicCount::topic, &TopicCount::count};
};

// The parameters of a fitted LDA model. For a known token w,
//   P(w | topic k) = (count of w in k + eta) / (totals[k] + known_token_count * eta).
// A token with no count in any topic is unknown.
struct Topics {
  RaggedArray<TopicCount> by_token;
  Array<double> alpha;
  double eta = 0;
  Weighting weighting = Weighting::kBinary;
  // `totals` and `known_token_count` are derived from `by_token`.
  Array<double> totals;
  Index known_token_count = 0;

  Index size() const { return alpha.size(); }
  bool is_known_token(Code token) const { return token >= 0 && !by_token[token].empty(); }
  // Returns 1 / (totals[k] + known_token_count * eta) for each topic k.
  std::vector<double> compute_scales() const;
  // Returns whether `totals` and `known_token_count` match `by_token`.
  bool has_consistent_totals() const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("counts", self.by_token);
    visit("alpha", self.alpha);
    visit("eta", self.eta);
    visit("weighting", self.weighting);
    visit("totals", self.totals);
    visit("known_tokens", self.known_token_count);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_length_range("alpha", size(), 1, kMaxTopics);
    validator.check_range("alpha", alpha, kMinPrior, kMaxPrior);
    validator.check_range("eta", eta, kMinPrior, kMaxPrior);
    validator.check_range("weighting", weighting, Weighting::kBinary, Weighting::kCount);
    const auto is_valid = [k = static_cast<std::int32_t>(size())](TopicCount entry) {
      return entry.topic >= 0 && entry.topic < k && entry.count > 0 && entry.count < 1e20F;
    };
    validator.check_elements("counts.items", by_token.items, is_valid,
                             "a topic below k and a positive, finite count");
    validator.check_range("known_tokens", known_token_count, 0, by_token.size());
    validator.check_length("totals", totals.size(), size(), "k");
    validator.check_condition("totals", has_consistent_totals(),
                              "or `known_tokens` does not match `counts`");
  }
};

// Returns `topics` with `totals` and `known_token_count` recomputed from `by_token`.
Topics recompute_totals(Topics topics);

// Returns `topics` renumbered by descending total count.
Topics sort_topics_by_size(const Topics& topics, const Context& context);

// Returns the mean over topics of the token entropy -sum p ln p, in nats.
double compute_token_entropy(const Topics& topics, const Context& context);

}  // namespace adsegment::lda
