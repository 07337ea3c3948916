#include "lda/batch/batch.hpp"

#include <algorithm>

#include "lda/batch/trainer.hpp"
#include "lda/gibbs/gibbs.hpp"
#include "lda/sample.hpp"

namespace adsegment::lda::batch {
namespace {
// The default `batch_size` and `iterations` are chosen to process about this many batches.
constexpr Index kDefaultBatchCount = 100;
constexpr Index kInitialUsersPerTopic = 20;
constexpr double kAlphaSum = 0.5;
constexpr double kOnlineEta = 0.08;
// exp(digamma(x)) is about x - 0.5 for x > 0.5 and near 0 below. With a smaller eta, a token with
// no initial count in a topic could never gain one.
constexpr double kVariationalEta = 0.5;

// Runs `initial_fit.iterations` passes over the shuffled `users`, starting from `initial_fit`.
FitResult train_topics(FitResult initial_fit, const audience::Corpus& corpus,
                       const std::vector<Code>& users, const LdaSettings& settings,
                       const Context& context) {
  Topics& topics = initial_fit.topics;
  const std::vector<Batch> batches =
      make_batches(corpus, shuffle_users(users, corpus.users, settings.seed, context),
                   initial_fit.schedule.batch_size, topics.weighting, context);
  Mask is_known(corpus.vocabulary.tokens.size());
  for (Code token = 0; token < std::ssize(is_known); ++token)
    is_known[token] = topics.is_known_token(token) ? 1 : 0;
  for (const Batch& batch : batches) {
    for (const Code token : batch.token_by_word) is_known[token] = 1;
  }
  topics.known_token_count = std::count(is_known.begin(), is_known.end(), 1);

  const Index population_size = initial_fit.user_count + std::ssize(users);
  Trainer trainer(topics, settings.method, initial_fit.schedule, population_size, context);
  for (Index pass = 0; pass < initial_fit.iterations; ++pass) {
    trainer.run_pass(batches,
                     context.make_subcontext(1 / static_cast<double>(initial_fit.iterations)));
  }
  // `variational` prunes fewer counts, to stay closer to its published definition.
  const double pruning_factor = settings.method == LdaMethod::kOnline ? 0.2 : 3e-4;
  topics.by_token = to_sparse(trainer.get_counts(), pruning_factor * topics.eta, is_known, context);
  return {recompute_totals(topics), initial_fit.iterations, population_size,
          trainer.get_schedule()};
}

// Runs a one-iteration Gibbs fit on a small sample of `users`. The resulting topics are sparse and
// differ by more than noise, so the first batches already separate them.
Topics initialize_topics(const audience::Corpus& corpus, const std::vector<Code>& users,
                         LdaSettings settings, const Context& context) {
  settings.max_users = kInitialUsersPerTopic * settings.k;
  settings.iterations = 1;
  settings.alpha = settings.alpha.value_or(kAlphaSum / static_cast<double>(settings.k));
  const double eta =
      settings.eta.value_or(settings.method == LdaMethod::kOnline ? kOnlineEta : kVariationalEta);
  settings.eta.reset();
  Topics topics = gibbs::fit_gibbs(corpus, users, settings, context.make_subcontext(0)).topics;
  topics.eta = eta;
  return topics;
}

}  // namespace

FitResult fit_minibatch(const audience::Corpus& corpus, std::vector<Code> users,
                        const LdaSettings& settings, const Context& context) {
  if (settings.max_users)
    users = sample_users(std::move(users), corpus.users, settings.seed, *settings.max_users);
  const Index user_count = std::ssize(users);
  MinibatchSchedule schedule;
  schedule.batch_size =
      settings.batch_size.value_or(std::clamp<Index>(user_count / kDefaultBatchCount, 256, 4'096));
  schedule.inner_steps = settings.inner_steps.value_or(5);
  schedule.kappa = settings.kappa.value_or(0.6);
  schedule.tau0 = settings.tau0.value_or(4);
  const Index batch_count = (user_count + schedule.batch_size - 1) / schedule.batch_size;

  const Index pass_count =
      settings.iterations.value_or(std::max<Index>(kDefaultBatchCount / batch_count, 1));
  return train_topics(
      {initialize_topics(corpus, users, settings, context), pass_count, 0, schedule}, corpus, users,
      settings, context);
}

FitResult update_minibatch(const FitResult& previous_fit, const audience::Corpus& corpus,
                           const std::vector<Code>& users, const LdaSettings& settings,
                           const Context& context) {
  return train_topics({previous_fit.topics, settings.iterations.value_or(1),
                       previous_fit.user_count, previous_fit.schedule},
                      corpus, users, settings, context);
}

}  // namespace adsegment::lda::batch
