#pragma once

#include <cstdint>

#include "adsegment/table/table.hpp"
#include "lda/scoring.hpp"
#include "lda/settings.hpp"

namespace adsegment::lda {

// Topics and the vocabulary that they were trained on. Returned by fit_lda() and written by
// save_model().
struct LdaModel {
  static constexpr const char* kKind = "lda_model";
  static constexpr const char* kExpected = "a model from fit_lda()";

  audience::Vocabulary vocabulary;
  Topics topics;
  LdaMethod method = LdaMethod::kGibbs;
  Index iterations = 0;
  Index training_user_count = 0;
  MinibatchSchedule schedule;
  // The number of input users in each segment, starting with segment 0.
  Array<Index> segment_sizes;
  // The filter of the first fit, which updates apply too.
  TokenFilter token_filter = {};
  // The names of segments 1 to k, or none. An empty name stands for the segment's number.
  Strings segment_names = {};

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("vocabulary", self.vocabulary);
    visit("topics", self.topics);
    visit("method", self.method);
    visit("iterations", self.iterations);
    visit("users_read", self.training_user_count);
    visit("stepping", self.schedule);
    visit("sizes", self.segment_sizes);
    visit.since(2, "token_filter", self.token_filter);
    visit.since(2, "names", self.segment_names);
  }

  void validate_fields(const Validator& validator) const {
    const Index token_count = vocabulary.tokens.size();
    validator.check_length("topics.counts", topics.by_token.size(), token_count, "the token count");
    validator.check_range("topics.known_tokens", topics.known_token_count, token_count,
                          token_count);
    validator.check_range("method", method, LdaMethod::kGibbs, LdaMethod::kVariational);
    validator.check_count("iterations", iterations);
    validator.check_count("users_read", training_user_count);
    if (method != LdaMethod::kGibbs) schedule.validate_bounds(validator.enter_member("stepping"));
    validator.check_length("sizes", segment_sizes.size(), topics.size() + 1, "k + 1");
    validator.check_range("sizes", segment_sizes, 0, kMaxExactDouble / topics.size());
    validator.check_range("token_filter.min_users", token_filter.min_users.value_or(1), 1, kMaxIds);
    if (segment_names.empty()) return;
    validator.check_length("names", std::ssize(segment_names), topics.size(), "k");
  }
};

LdaModel fit_model(const audience::Corpus& corpus, LdaSettings settings, const Context& context);

// Continues training `model` on `corpus` and adds its new tokens to the vocabulary. The topic
// count, method, weighting and priors come from `model`; `settings` supplies `iterations` and
// `seed`.
LdaModel update_model(const LdaModel& model, const audience::Corpus& corpus, LdaSettings settings,
                      const Context& context);

// Returns `documents` with each token code replaced by `codes[token]`.
RaggedArray<audience::TokenCount> recode_documents(
    const RaggedArray<audience::TokenCount>& documents, const std::vector<Code>& codes,
    const Context& context);

// Returns the code in `model` of each token of `corpus`, negative if unknown. Throws InputError if
// only one of the two has positional tokens (unnamed matrix columns), or their column counts
// differ.
std::vector<Code> match_tokens(const LdaModel& model, const audience::Corpus& corpus);

// Returns the exponential of the entropy of the sizes of segments 1 to k: k if they are equal, and
// 1 if one segment holds everyone.
double compute_effective_segment_count(const LdaModel& model);
std::string format_effective_segment_count(const LdaModel& model);

Strings describe_model(const LdaModel& model);

}  // namespace adsegment::lda
