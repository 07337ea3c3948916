#include "lda/gibbs/cpu_chain.hpp"

#include <algorithm>
#include <numeric>

#include "common/prefetch.hpp"
#include "common/ragged_builders.hpp"
#include "lda/gibbs/sweeper.hpp"
#include "lda/gibbs/topic_restart.hpp"

namespace adsegment::lda::gibbs {
namespace {

// Copies `topics` in parallel, because first-touch page faults cost more than the copy itself.
Buffer<Topic> copy_assignments(const Buffer<Topic>& topics, const Context& context) {
  Buffer<Topic> copy(topics.size());
  const Blocks blocks = make_even_blocks(std::ssize(topics), 1 << 20);
  run_tasks(context, std::ssize(blocks), [&](Index task, int /*worker*/) {
    const auto [begin, end] = blocks[task];
    std::copy(topics.begin() + begin, topics.begin() + end, copy.begin() + begin);
  });
  return copy;
}

// Returns the token-topic counts averaged over `sweeps`, plus those of `state.previous_topics`. The
// average predicts better than the counts of a single sweep.
RaggedArray<TopicCount> average_counts(const SamplerState& state,
                                       const std::vector<Buffer<Topic>>& sweeps, Index token_count,
                                       const Context& context) {
  std::vector<Code> word_by_token(token_count, kNoCode);
  std::vector<Index> cumulative_work(token_count + 1);
  for (Code word = 0; word < std::ssize(state.token_by_word); ++word) {
    word_by_token[state.token_by_word[word]] = word;
    cumulative_work[state.token_by_word[word] + 1] = std::ssize(state.occurrences[word]);
  }
  std::partial_sum(cumulative_work.begin(), cumulative_work.end(), cumulative_work.begin());
  struct Scratch {
    std::vector<Index> draw_counts;
    std::vector<Topic> drawn_topics;
  };
  const Index k = state.get_unassigned_topic();
  PerWorker<Scratch> scratch(
      context, [k] { return Scratch{std::vector<Index>(k + 1), std::vector<Topic>(k + 2)}; });
  const double sweep_weight = 1 / static_cast<double>(sweeps.size());
  const auto append_mean_counts = [&](Index token, std::vector<TopicCount>& output, int worker) {
    Index* const draw_counts = scratch[worker].draw_counts.data();
    Topic* const drawn_topics = scratch[worker].drawn_topics.data();
    Index distinct_count = 0;
    if (const Code word = word_by_token[token]; word != kNoCode) {
      const Index first = state.occurrences.offsets[word];
      for (const Buffer<Topic>& topics : sweeps) prefetch_cache_line(&topics[first]);
      for (const Buffer<Topic>& topics : sweeps) {
        for (const Topic topic : std::span(topics.data() + first, state.occurrences[word].size())) {
          drawn_topics[distinct_count] = topic;
          distinct_count += draw_counts[topic]++ == 0 ? 1 : 0;
        }
      }
    }
    const auto append_count = [&](std::int32_t topic, double previous_count) {
      const double count =
          previous_count + sweep_weight * static_cast<double>(std::exchange(draw_counts[topic], 0));
      if (count > 0 && topic != k) output.push_back({topic, static_cast<float>(count)});
    };
    for (const auto [topic, count] : state.get_previous_counts(token)) append_count(topic, count);
    for (Index i = 0; i < distinct_count; ++i) append_count(drawn_topics[i], 0);
  };
  return build_ragged_array<TopicCount>(
      context, make_balanced_blocks(std::span(cumulative_work).first(token_count + 1)),
      append_mean_counts);
}

UserHistograms build_user_histograms(const SamplerState& state, const Context& context) {
  const auto make_empty_histograms = [&] {
    return UserHistograms{std::vector<stats::CountHistogram>(state.topic_totals.size()), {}};
  };
  PerWorker<UserHistograms> worker_histograms(context, make_empty_histograms);
  const Blocks blocks = make_even_blocks(state.active_user_count, 8'192);
  run_tasks(context, std::ssize(blocks), [&](Index task, int worker) {
    UserHistograms& partial = worker_histograms[worker];
    for (Index i = blocks[task].begin; i < blocks[task].end; ++i) {
      Index length = 0;
      for (const Slot* slot = state.get_slots(state.user_offsets[i]); *slot != 0; ++slot) {
        if (get_slot_topic(*slot) == state.get_unassigned_topic()) continue;
        partial.by_topic[get_slot_topic(*slot)].add(get_slot_count(*slot));
        length += get_slot_count(*slot);
      }
      partial.lengths.add(length);
    }
  });
  UserHistograms histograms = make_empty_histograms();
  worker_histograms.for_each_value([&](const UserHistograms& partial) {
    for (Index topic = 0; topic < std::ssize(state.topic_totals); ++topic) {
      histograms.by_topic[topic] += partial.by_topic[topic];
    }
    histograms.lengths += partial.lengths;
  });
  return histograms;
}

class CpuChain final : public Chain {
 public:
  CpuChain(const ChainInput& input, const Context& context)
      : context_(context),
        priors_(input.priors),
        token_count_(input.corpus->vocabulary.tokens.size()),
        state_(initialize_state(*input.corpus, *input.users, input.initial_user_count,
                                *input.settings, context)),
        sweeper_(state_, *input.priors, context) {
    state_.previous_topics = input.previous_topics;
  }

  void activate_users(Index user_count) override {
    gibbs::activate_users(state_, user_count, context_);
  }
  void run_sweep(std::uint64_t key) override { word_cells_ = sweeper_.run_sweep(key); }

  UserHistograms count_user_topics() override { return build_user_histograms(state_, context_); }
  WordHistogram count_word_topics() override {
    return {word_cells_, state_.topic_totals, state_.active_word_count};
  }
  Index get_eta_interval() const override { return 1; }

  std::vector<std::pair<Index, Index>> restart_dead_topics(std::uint64_t key) override {
    const AssignmentCounts counts{state_.occurrences.offsets,
                                  state_.active_occurrence_counts,
                                  state_.occurrences.items,
                                  state_.assignments,
                                  state_.user_offsets[state_.active_user_count - 1],
                                  state_.topic_totals,
                                  state_.active_word_count,
                                  priors_->eta};
    std::vector<std::pair<Index, Index>> moves;
    for (const auto& [source, target, occurrences] : find_topic_splits(counts, key, context_)) {
      for (const Index i : occurrences) {
        move_token(state_.get_slots(state_.occurrences.items[i]), source, target);
        state_.assignments[i] = target;
      }
      state_.topic_totals[source] -= std::ssize(occurrences);
      state_.topic_totals[target] += std::ssize(occurrences);
      moves.emplace_back(source, target);
    }
    return moves;
  }

  void accumulate_counts() override {
    snapshots_.push_back(copy_assignments(state_.assignments, context_));
  }
  RaggedArray<TopicCount> compute_mean_counts() override {
    return average_counts(state_, snapshots_, token_count_, context_);
  }

 private:
  Context context_;
  const Priors* priors_;
  Index token_count_;
  SamplerState state_;
  Sweeper sweeper_;
  // From the last sweep.
  stats::CountHistogram word_cells_;
  std::vector<Buffer<Topic>> snapshots_;
};

}  // namespace

std::unique_ptr<Chain> create_cpu_chain(const ChainInput& input, const Context& context) {
  return std::make_unique<CpuChain>(input, context);
}

}  // namespace adsegment::lda::gibbs
