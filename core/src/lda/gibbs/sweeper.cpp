#include "lda/gibbs/sweeper.hpp"

#include <algorithm>
#include <numeric>

namespace adsegment::lda::gibbs {
namespace {

// With this many rounds, few tokens of one user are resampled concurrently against stale counts.
constexpr Index kRoundCount = 32;
constexpr Index kTasksPerRound = 40;
constexpr Index kMinTaskSize = 256;
// A smaller sweep takes at most two milliseconds, less than thread start-up on a loaded machine.
constexpr Index kMinParallelOccurrences = 65'536;

// Writes the words with an active occurrence to `words`, and partitions them into rounds of tasks.
std::vector<Blocks> schedule_rounds(const SamplerState& state, std::vector<Code>& words) {
  words.resize(state.active_occurrence_counts.size() + 1);
  Buffer<Index> starts(words.size() + 1);
  starts[0] = 0;
  Index count = 0;
  for (Code word = 0; word < std::ssize(state.active_occurrence_counts); ++word) {
    words[count] = word;
    starts[count + 1] = starts[count] + state.active_occurrence_counts[word];
    count += state.active_occurrence_counts[word] > 0 ? 1 : 0;
  }
  starts.resize(count + 1);
  const Index round_size = starts.back() / kRoundCount + 1;
  const Index min_task_size = std::max(kMinTaskSize, std::ssize(state.topic_totals));
  const Index task_size =
      std::max(round_size / kTasksPerRound, std::min(round_size, min_task_size));
  const Blocks tasks = make_balanced_blocks(starts, task_size);

  // Tasks are ordered largest first. Each is assigned to the round with the most remaining
  // capacity, so every round ends with small tasks and a very frequent word is paired with enough
  // work for a second thread.
  std::vector<Blocks> rounds(std::min(kRoundCount, std::ssize(tasks)));
  std::vector<Index> remaining_capacity(rounds.size());
  for (Index i = 0; i < std::ssize(tasks); ++i) {
    const Index size = starts[tasks[i].end] - starts[tasks[i].begin];
    if (i < std::ssize(rounds)) remaining_capacity[i] = std::max(round_size, 2 * size);
    const Index round = i < std::ssize(rounds) ? i
                                               : std::max_element(remaining_capacity.begin(),
                                                                  remaining_capacity.end()) -
                                                     remaining_capacity.begin();
    rounds[round].push_back(tasks[i]);
    remaining_capacity[round] -= size;
  }
  return rounds;
}

}  // namespace

Sweeper::Sweeper(SamplerState& state, const Priors& priors, const Context& context)
    : state_(&state),
      context_(context),
      samplers_(context, [&state, &priors] { return WordSampler(state, priors); }) {}

// Applies, in task order, the moves of the users in range `shard` of `shard_count` equal offset
// ranges.
void Sweeper::apply_moves(Index task_count, Index shard, Index shard_count) {
  constexpr Index kBatchSize = 256;
  const auto shard_width = static_cast<UserOffset>(
      state_->user_offsets[state_->active_user_count - 1] / shard_count + 1);
  const auto first_offset = static_cast<UserOffset>(shard * shard_width);
  Move shard_moves[kBatchSize];
  for (Index task = 0; task < task_count; ++task) {
    const std::vector<Move>& moves = move_logs_[task].moves;
    for (Index move_index = 0; move_index < std::ssize(moves);) {
      Index count = 0;
      for (const Index batch_end = std::min(std::ssize(moves), move_index + kBatchSize);
           move_index < batch_end; ++move_index) {
        shard_moves[count] = moves[move_index];
        count += moves[move_index].user - first_offset < shard_width ? 1 : 0;
      }
      for (Index i = 0; i < count; ++i)
        __builtin_prefetch(state_->get_slots(shard_moves[i].user), 1);
      for (Index i = 0; i < count; ++i)
        move_token(state_->get_slots(shard_moves[i].user), shard_moves[i].old_topic,
                   shard_moves[i].new_topic);
    }
  }
}

void Sweeper::apply_total_deltas() {
  samplers_.for_each_value([&](WordSampler& sampler) {
    for (Index topic = 0; topic < std::ssize(state_->topic_totals); ++topic) {
      state_->topic_totals[topic] += std::exchange(sampler.get_total_deltas()[topic], 0);
    }
  });
}

stats::CountHistogram Sweeper::run_sweep(std::uint64_t key) {
  if (std::exchange(scheduled_user_count_, state_->active_user_count) !=
      state_->active_user_count) {
    rounds_ = schedule_rounds(*state_, words_);
    occurrence_count_ = std::accumulate(state_->active_occurrence_counts.begin(),
                                        state_->active_occurrence_counts.end(), Index{0});
  }
  const Context context = context_.limit_threads(
      occurrence_count_ < kMinParallelOccurrences ? 1 : context_.get_thread_count());
  // Each round has two stages: sampling, then applying the moves.
  std::vector<Index> stage_task_counts;
  for (const Blocks& tasks : rounds_) {
    move_logs_.resize(std::max(move_logs_.size(), tasks.size()));
    stage_task_counts.push_back(std::ssize(tasks));
    stage_task_counts.push_back(std::min<Index>(context.get_thread_count(), std::ssize(tasks)));
  }
  const SimdLevel level = get_simd_level();
  run_stages(context, stage_task_counts, [&](Index stage, Index task, int worker) {
    const Blocks& tasks = rounds_[stage / 2];
    if (stage % 2 == 0) {
      move_logs_[task].moves.clear();
      const auto [begin, end] = tasks[task];
      samplers_[worker].sample_words(std::span(words_).subspan(begin, end - begin),
                                     RandomStream(combine_hash(key, begin)),
                                     move_logs_[task].moves);
    } else {
      if (task == 0) apply_total_deltas();
      dispatch_simd(level, [&] { apply_moves(std::ssize(tasks), task, stage_task_counts[stage]); });
    }
  });
  stats::CountHistogram word_count_histogram;
  samplers_.for_each_value([&](WordSampler& sampler) {
    word_count_histogram += std::exchange(sampler.get_word_count_histogram(), {});
  });
  return word_count_histogram;
}

}  // namespace adsegment::lda::gibbs
