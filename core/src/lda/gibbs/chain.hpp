#pragma once

#include <cstdint>
#include <vector>

#include "lda/gibbs/priors.hpp"
#include "lda/settings.hpp"

namespace adsegment::lda::gibbs {

// What a chain samples. The referenced objects must outlive it.
struct ChainInput {
  const audience::Corpus* corpus;
  // In the order of activation. Each has a token.
  const std::vector<Code>* users;
  // These first users start active, each with all occurrences in one random topic.
  Index initial_user_count;
  // The number of calls to Chain::accumulate_counts().
  Index averaged_sweep_count;
  // Counts that stay constant and add to the sampled ones, or null.
  const Topics* previous_topics;
  const LdaSettings* settings;
  // Read at the start of each sweep.
  const Priors* priors;
};

// The topic assignments of a Gibbs sampler, on one kind of device. The schedule of active users,
// the learning of priors and the construction of the model are the caller's.
class Chain {
 public:
  virtual ~Chain() = default;

  // Raises the number of active users to `user_count`.
  virtual void activate_users(Index user_count) = 0;
  virtual void run_sweep(std::uint64_t key) = 0;

  // These describe the state after the last sweep.
  virtual UserHistograms count_user_topics() = 0;
  virtual WordHistogram count_word_topics() = 0;
  // The number of sweeps between updates of eta, which depends on the cost of count_word_topics().
  virtual Index get_eta_interval() const = 0;

  // Moves one of two interests of a topic into each dead topic, if any topic has two. Returns the
  // source and the target of each move. The default moves nothing.
  virtual std::vector<std::pair<Index, Index>> restart_dead_topics(std::uint64_t /*key*/) {
    return {};
  }

  // Adds the current counts to the mean. All users must be active.
  virtual void accumulate_counts() = 0;
  // The mean counts plus the previous counts, by token.
  virtual RaggedArray<TopicCount> compute_mean_counts() = 0;
};

}  // namespace adsegment::lda::gibbs
