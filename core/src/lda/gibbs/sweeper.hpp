#pragma once

#include <vector>

#include "lda/gibbs/word_sampler.hpp"

namespace adsegment::lda::gibbs {

// Runs Gibbs sweeps in parallel, with a result independent of the thread count. A sweep is a fixed
// sequence of rounds, and a round is a fixed set of tasks, each a range of words. Tasks read the
// users' topic lists and the topic totals as of the start of the round; their moves are applied at
// its end.
class Sweeper {
 public:
  Sweeper(SamplerState& state, const Priors& priors, const Context& context);

  // Resamples every active occurrence, with random streams derived from `key`. Returns the
  // histogram of word-topic counts.
  stats::CountHistogram run_sweep(std::uint64_t key);

 private:
  void apply_moves(Index task_count, Index shard, Index shard_count);
  void apply_total_deltas();

  struct alignas(128) MoveLog {
    std::vector<Move> moves;
  };

  SamplerState* state_;
  Context context_;
  Index scheduled_user_count_ = 0;
  Index occurrence_count_ = 0;
  std::vector<Code> words_;
  std::vector<Blocks> rounds_;
  PerWorker<WordSampler> samplers_;
  std::vector<MoveLog> move_logs_;
};

}  // namespace adsegment::lda::gibbs
