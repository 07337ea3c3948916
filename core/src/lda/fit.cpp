#include "lda/fit.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "lda/batch/batch.hpp"
#include "lda/gibbs/gibbs.hpp"
#include "lda/token_filter.hpp"

namespace adsegment::lda {

namespace {

std::vector<Code> filter_users_with_tokens(const audience::Corpus& corpus,
                                           std::vector<Code> users) {
  std::erase_if(users, [&](Code user) { return corpus.documents[user].empty(); });
  if (users.empty()) {
    throw InputError("No user has a token to learn from. Give behaviour for more users.");
  }
  return users;
}

// Applies the token filter of `settings` among the training sample of `users`, and replaces `users`
// with the sampled users who keep a token. Counting within the sample makes the result independent
// of whether the other users are in memory.
audience::Corpus prepare_training_data(const audience::Corpus& corpus, std::vector<Code>& users,
                                       const LdaSettings& settings, const Topics* previous_topics,
                                       const Context& context) {
  users = filter_users_with_tokens(corpus, std::move(users));
  if (settings.method == LdaMethod::kGibbs || settings.max_users) {
    users = gibbs::sample_training_users(corpus, std::move(users), settings);
  }
  audience::Corpus filtered =
      filter_tokens(corpus, users, settings.token_filter, previous_topics, context);
  std::erase_if(users, [&](Code user) { return filtered.documents[user].empty(); });
  return filtered;
}

// Returns topics with no known token, which assign every user to segment 0. The priors and the
// schedule are valid but unused, because an update fits such topics from the start.
FitResult make_empty_fit(const audience::Corpus& corpus, const LdaSettings& settings) {
  Topics topics;
  topics.by_token = {Buffer<Index>(corpus.vocabulary.tokens.size() + 1, 0), Buffer<TopicCount>()};
  topics.alpha = std::vector(settings.k, settings.alpha.value_or(1));
  topics.eta = settings.eta.value_or(1);
  topics.weighting = settings.weighting;
  MinibatchSchedule schedule;
  if (settings.method != LdaMethod::kGibbs) schedule = {1, 1, 1, 1, 0};
  return {recompute_totals(std::move(topics)), 0, 0, schedule};
}

}  // namespace

FitResult fit_topics(const audience::Corpus& corpus, std::vector<Code> users,
                     const LdaSettings& settings, const Context& context) {
  const audience::Corpus filtered =
      prepare_training_data(corpus, users, settings, nullptr, context);
  if (users.empty()) return make_empty_fit(corpus, settings);
  const auto fit_function =
      settings.method == LdaMethod::kGibbs ? gibbs::fit_gibbs : batch::fit_minibatch;
  FitResult fit = fit_function(filtered, std::move(users), settings, context);
  fit.topics = sort_topics_by_size(fit.topics, context);
  return fit;
}

FitResult update_topics(const FitResult& previous_fit, const audience::Corpus& corpus,
                        const LdaSettings& settings, const Context& context) {
  std::vector<Code> users = audience::get_all_user_codes(corpus);
  if (previous_fit.topics.known_token_count == 0)
    return fit_topics(corpus, std::move(users), settings, context);
  const audience::Corpus filtered =
      prepare_training_data(corpus, users, settings, &previous_fit.topics, context);
  if (users.empty())
    return {previous_fit.topics, 0, previous_fit.user_count, previous_fit.schedule};
  if (settings.method != LdaMethod::kGibbs)
    return batch::update_minibatch(previous_fit, filtered, users, settings, context);
  return gibbs::update_gibbs(previous_fit, filtered, std::move(users), settings, context);
}

}  // namespace adsegment::lda
