#include "evaluation/segmentation.hpp"

#include <numeric>

#include "adsegment/common/error.hpp"
#include "evaluation/matching.hpp"
#include "lda/fit.hpp"
#include "lda/sample.hpp"

namespace adsegment::evaluation {
namespace {

// Below this token count a single fit does not parallelize well, so the folds run concurrently.
constexpr Index kMinTokensForParallelFit = 200'000;

std::vector<lda::Label> make_identity_labels(Index k) {
  std::vector<lda::Label> labels(k + 1);
  std::iota(labels.begin(), labels.end(), 0);
  return labels;
}

double compute_held_out_perplexity(const lda::TokenTable& table, const audience::Corpus& corpus,
                                   const Array<Fold>& user_folds, Index fold, std::uint64_t seed,
                                   const Context& context) {
  std::vector<Code> users;
  for (Code user = 0; user < user_folds.size(); ++user) {
    if (user_folds[user] == fold) users.push_back(user);
  }
  const auto sample = lda::sample_users(std::move(users), corpus.users, seed, kMaxPerplexityUsers);
  return lda::score_held_out_tokens(table, corpus, {}, sample, seed, context).compute_perplexity();
}

}  // namespace

std::vector<Code> select_training_users(const audience::Corpus& corpus,
                                        const Array<Fold>& user_folds, Index fold) {
  std::vector<Code> users;
  for (Code user = 0; user < user_folds.size(); ++user) {
    if (user_folds[user] != fold && !corpus.documents[user].empty()) users.push_back(user);
  }
  if (users.empty()) {
    throw InputError("Every user with a token falls in fold " + std::to_string(fold + 1) +
                     ", which leaves none to learn from. Give behaviour for more users.");
  }
  return users;
}

Array<lda::Label> Segmentation::get_out_of_fold_labels(const Array<Fold>& user_folds) const {
  Buffer<lda::Label> user_labels(user_folds.size());
  for (Index user = 0; user < user_folds.size(); ++user) {
    user_labels[user] = shared_labels[user_folds[user]][labels.by_fold[user_folds[user]][user]];
  }
  return user_labels;
}

FoldModels fit_fold_models(const audience::Corpus& corpus, const FoldFitOptions& fit_options,
                           const lda::LdaSettings& settings, const Context& context) {
  const Index fold_count = fit_options.fold_options.fold_count;
  const Array<Fold> user_folds = assign_folds(corpus.users, fit_options.fold_options);
  Segmentation result = make_fixed_segmentation({}, settings.k, fold_count);
  std::vector<lda::Topics> topics(fold_count);
  std::vector<FoldFit> fits(fold_count);
  const bool parallelize_folds = corpus.documents.items.size() < kMinTokensForParallelFit;
  const Context fold_context =
      context.limit_threads(parallelize_folds ? 1 : context.get_thread_count())
          .make_subcontext(1 / static_cast<double>(fold_count));
  run_tasks(parallelize_folds ? context : context.limit_threads(1), fold_count,
            [&](Index fold, int /*worker*/) {
              topics[fold] =
                  lda::fit_topics(corpus, select_training_users(corpus, user_folds, fold), settings,
                                  fold_context.make_subcontext(0.8))
                      .topics;
              const lda::TokenTable table = lda::build_token_table(topics[fold], fold_context);
              if (!fit_options.is_sample) {
                result.labels.by_fold[fold] =
                    lda::label_users(table, corpus.documents, fold_context.make_subcontext(0.2));
              }
              fits[fold].perplexity = compute_held_out_perplexity(table, corpus, user_folds, fold,
                                                                  settings.seed, fold_context);
              fits[fold].token_entropy = lda::compute_token_entropy(topics[fold], fold_context);
              if (fit_options.is_sample) release_freed_memory();
            });

  run_tasks(context, fold_count - 1, [&](Index task, int /*worker*/) {
    const TopicMatching matching = match_topics(topics[task + 1], topics[0], context);
    fits[task + 1].stability = matching.mean_similarity;
    if (!fit_options.match_topics) return;
    std::vector<lda::Label> label_map{0};
    for (const std::int32_t reference_topic : matching.reference_topics)
      label_map.push_back(static_cast<lda::Label>(reference_topic + 1));
    result.shared_labels[task + 1] = std::move(label_map);
  });
  fits[0].stability = 0;
  for (Index fold = 1; fold < fold_count; ++fold) {
    fits[0].stability += fits[fold].stability / static_cast<double>(fold_count - 1);
  }
  result.fits = std::move(fits);
  if (!fit_options.is_sample) topics.clear();
  return {result, topics};
}

Segmentation make_fixed_segmentation(const Array<lda::Label>& labels, Index k, Index fold_count) {
  return {{k, std::vector(fold_count, labels)},
          std::vector(fold_count, Array<lda::Label>(make_identity_labels(k))),
          std::vector<FoldFit>(fold_count)};
}

}  // namespace adsegment::evaluation
