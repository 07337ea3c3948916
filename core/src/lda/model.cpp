#include "lda/model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "adsegment/common/error.hpp"
#include "audience/recode.hpp"
#include "lda/fit.hpp"
#include "lda/token_filter.hpp"

namespace adsegment::lda {

namespace {

constexpr double kFitProgressShare = 0.85;

// Builds a model from `fit`, adding the users of `corpus` to `segment_sizes` and dropping tokens
// that have no count in `fit`.
LdaModel make_model(const FitResult& fit, const audience::Corpus& corpus,
                    const LdaSettings& settings, std::vector<Index> segment_sizes,
                    const Context& context) {
  for (const Label label : label_users(build_token_table(fit.topics, context), corpus.documents,
                                       context.make_subcontext(1 - kFitProgressShare))) {
    ++segment_sizes[label];
  }
  LdaModel model{corpus.vocabulary, fit.topics,   settings.method,          fit.iterations,
                 fit.user_count,    fit.schedule, std::move(segment_sizes), settings.token_filter};
  model.token_filter.min_users = get_min_users(settings.token_filter, corpus.vocabulary);
  if (fit.topics.known_token_count < corpus.vocabulary.tokens.size()) {
    Mask is_known(corpus.vocabulary.tokens.size());
    for (Code token = 0; token < std::ssize(is_known); ++token)
      is_known[token] = fit.topics.is_known_token(token) ? 1 : 0;
    model.vocabulary.tokens = filter_dictionary(corpus.vocabulary.tokens, is_known);
    model.topics.by_token = audience::filter_groups(fit.topics.by_token, is_known, context);
  }
  return model;
}

// Reports that the token filter of `settings` keeps no token of `corpus`, with its `consequence`.
void report_no_kept_token(const audience::Corpus& corpus, const LdaSettings& settings,
                          const std::string& consequence, const Context& context) {
  context.show_message(
      "No token" +
      std::string(settings.token_filter.stop_words.empty() ? "" : " outside `stop_words`") +
      " is shared by `min_users` = " +
      format_integer(get_min_users(settings.token_filter, corpus.vocabulary)) + " users, so " +
      consequence +
      ". Give more users, or fit with a lower `min_users`. With 1, the model stores tokens that "
      "can identify a person.");
}

}  // namespace

LdaModel fit_model(const audience::Corpus& corpus, LdaSettings settings, const Context& context) {
  resolve_stop_words(settings.token_filter, corpus.vocabulary, context);
  const FitResult fit = fit_topics(corpus, audience::get_all_user_codes(corpus), settings,
                                   context.make_subcontext(kFitProgressShare));
  if (fit.iterations == 0)
    report_no_kept_token(corpus, settings, "every user is in segment 0", context);
  return make_model(fit, corpus, settings, std::vector<Index>(settings.k + 1), context);
}

LdaModel update_model(const LdaModel& model, const audience::Corpus& corpus, LdaSettings settings,
                      const Context& context) {
  match_tokens(model, corpus);
  const Dictionary& model_tokens = model.vocabulary.tokens;
  audience::Corpus merged_corpus{corpus.users, model.vocabulary, {}};
  Dictionary& tokens = merged_corpus.vocabulary.tokens;
  tokens = merge_dictionaries(model_tokens, corpus.vocabulary.tokens);
  merged_corpus.documents =
      recode_documents(corpus.documents, tokens.find_codes(corpus.vocabulary.tokens), context);
  FitResult previous_fit{model.topics, model.iterations, model.training_user_count, model.schedule};
  previous_fit.topics.by_token =
      audience::expand_groups(model.topics.by_token, model_tokens, tokens);

  settings.k = model.topics.size();
  settings.method = model.method;
  settings.token_filter = model.token_filter;
  settings.weighting = model.topics.weighting;
  const FitResult fit = update_topics(previous_fit, merged_corpus, settings,
                                      context.make_subcontext(kFitProgressShare));
  if (fit.iterations == 0) {
    report_no_kept_token(merged_corpus, settings, "the model is unchanged", context);
    return model;
  }
  LdaModel updated = make_model(fit, merged_corpus, settings,
                                {model.segment_sizes.begin(), model.segment_sizes.end()}, context);
  updated.token_filter = model.token_filter;
  updated.segment_names = model.segment_names;
  return updated;
}

RaggedArray<audience::TokenCount> recode_documents(
    const RaggedArray<audience::TokenCount>& documents, const std::vector<Code>& codes,
    const Context& context) {
  Buffer<audience::TokenCount> items(documents.items.size());
  for_each_index(context, make_even_blocks(std::ssize(items)), [&](Index i) {
    items[i] = {codes[documents.items[i].token], documents.items[i].count};
  });
  return {documents.offsets, std::move(items)};
}

std::vector<Code> match_tokens(const LdaModel& model, const audience::Corpus& corpus) {
  const Index model_column_count = model.vocabulary.unnamed_column_count;
  const Index corpus_column_count = corpus.vocabulary.unnamed_column_count;
  if (corpus_column_count > 0 && corpus_column_count != model_column_count) {
    throw InputError(
        "`x` is a matrix of " + format_count(corpus_column_count, "column") +
        " without names, and the model was fitted on " +
        (model_column_count > 0 ? format_count(model_column_count, "column") : "named tokens") +
        ". Name the columns with their tokens.");
  }
  if (model_column_count > 0 && corpus_column_count == 0) {
    throw InputError(
        "The model was fitted on a matrix without column names, so it identifies tokens by "
        "position. "
        "Give such a matrix, or fit the model again with names.");
  }
  return model.vocabulary.tokens.find_codes(corpus.vocabulary.tokens);
}

double compute_effective_segment_count(const LdaModel& model) {
  const std::span<const Index> sizes = std::span(model.segment_sizes).subspan(1);
  const auto user_count = static_cast<double>(std::reduce(sizes.begin(), sizes.end()));
  if (user_count == 0) return 0;
  double entropy = 0;
  for (const Index size : sizes) {
    const double share = static_cast<double>(size) / user_count;
    if (size > 0) entropy -= share * std::log(share);
  }
  return std::exp(entropy);
}

std::string format_effective_segment_count(const LdaModel& model) {
  return format_number(std::round(10 * compute_effective_segment_count(model)) / 10);
}

Strings describe_model(const LdaModel& model) {
  const Index user_count =
      std::accumulate(model.segment_sizes.begin(), model.segment_sizes.end(), Index{0});
  const auto [smallest, largest] =
      std::minmax_element(model.segment_sizes.begin() + 1, model.segment_sizes.end());
  Strings lines = {"An LDA model of " + format_count(model.topics.size(), "segment") + " over " +
                       format_count(model.topics.known_token_count, "token") + " (" +
                       get_lda_method_names()[static_cast<int>(model.method)] + ", " +
                       format_count(model.iterations, "iteration") + " on " +
                       format_count(model.training_user_count, "user") + ").",
                   "Segments hold from " + format_integer(*smallest) + " to " +
                       format_integer(*largest) + " of " + format_count(user_count, "user") +
                       ". The effective number of segments is " +
                       format_effective_segment_count(model) + "."};
  if (const Index min_users = model.token_filter.min_users.value_or(1); min_users > 1) {
    lines.push_back("The model has no token of fewer than " + format_count(min_users, "user") +
                    ".");
  }
  if (model.segment_sizes[0] > 0) {
    lines.push_back("Segment 0 holds " + format_count(model.segment_sizes[0], "user") +
                    " with no known token.");
  }
  return lines;
}

}  // namespace adsegment::lda
