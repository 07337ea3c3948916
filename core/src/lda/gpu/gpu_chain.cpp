#include "lda/gpu/gpu_chain.hpp"

#include <algorithm>
#include <numeric>

#include "common/ragged_builders.hpp"
#include "lda/gibbs/state.hpp"

namespace adsegment::lda::gpu {
namespace {

// Counting the word-topic cells takes an extra pass over the occurrences, and eta changes slowly.
constexpr Index kEtaInterval = 4;
// Fewer rounds are faster. Repeats of a token hold each other in their first topic, so with counts
// more of a user's first draws must see each other.
constexpr Index kBinaryRoundCount = 8;
constexpr Index kCountRoundCount = 32;

stats::CountHistogram to_histogram(const CountFrequencies& frequencies) {
  stats::CountHistogram histogram;
  for (const auto [count, frequency] : frequencies) histogram.add(count, frequency);
  return histogram;
}

Buffer<Index> compute_occurrence_offsets(const gibbs::ChainInput& input, const Context& context) {
  const std::vector<Code>& users = *input.users;
  Buffer<Index> offsets(users.size() + 1);
  offsets[0] = 0;
  for_each_index(context, make_even_blocks(std::ssize(users)), [&](Index i) {
    offsets[i + 1] =
        gibbs::count_occurrences(input.corpus->documents[users[i]], input.settings->weighting);
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

bool has_lower_topic(TopicCount left, TopicCount right) { return left.topic < right.topic; }

RaggedArray<TopicCount> sort_by_topic(const RaggedArray<TopicCount>& counts,
                                      const Context& context) {
  Buffer<TopicCount> items(counts.items.begin(), counts.items.end());
  for_each_index(context, counts.make_blocks(), [&](Index token) {
    std::sort(items.begin() + counts.offsets[token], items.begin() + counts.offsets[token + 1],
              has_lower_topic);
  });
  return {counts.offsets, std::move(items)};
}

// In both arguments, each token's topics ascend.
RaggedArray<TopicCount> add_counts(const RaggedArray<TopicCount>& previous,
                                   const RaggedArray<TopicCount>& added, const Context& context) {
  const auto merge_token = [&](Index token, std::vector<TopicCount>& output, int /*worker*/) {
    auto next = added[token].begin();
    const auto end = added[token].end();
    for (TopicCount entry : previous[token]) {
      while (next != end && next->topic < entry.topic) output.push_back(*next++);
      if (next != end && next->topic == entry.topic) entry.count += next++->count;
      output.push_back(entry);
    }
    output.insert(output.end(), next, end);
  };
  return build_ragged_array<TopicCount>(context, previous.make_blocks(), merge_token);
}

class GpuChain final : public gibbs::Chain {
 public:
  GpuChain(const gibbs::ChainInput& input, Accelerator& accelerator, const Context& context)
      : context_(context),
        priors_(input.priors),
        token_count_(input.corpus->vocabulary.tokens.size()),
        occurrence_offsets_(compute_occurrence_offsets(input, context)),
        corpus_(accelerator.upload_corpus(input.corpus->documents)) {
    SamplerInput sampler_input;
    sampler_input.topic_count = input.settings->k;
    sampler_input.token_count = token_count_;
    sampler_input.user_count = std::ssize(*input.users);
    sampler_input.users = input.users->data();
    sampler_input.occurrence_offsets = occurrence_offsets_.data();
    sampler_input.uses_counts = input.settings->weighting == Weighting::kCount;
    sampler_input.round_count = sampler_input.uses_counts ? kCountRoundCount : kBinaryRoundCount;
    sampler_input.initial_user_count = input.initial_user_count;
    sampler_input.initial_key = salt_seed(input.settings->seed, Salt::kFirstTopic);
    sampler_input.averaged_sweep_count = input.averaged_sweep_count;
    PreviousCounts previous;
    if (const Topics* topics = input.previous_topics; topics != nullptr) {
      previous_counts_ = sort_by_topic(topics->by_token, context);
      previous = {view_rows(previous_counts_), topics->totals.data(), topics->known_token_count};
      sampler_input.previous = &previous;
    }
    sampler_ = corpus_->create_sampler(sampler_input);
    add_lengths(input.initial_user_count);
  }

  void activate_users(Index user_count) override {
    sampler_->activate_users(user_count);
    add_lengths(user_count);
  }

  void run_sweep(std::uint64_t key) override {
    sampler_->run_sweep(key, priors_->alpha, priors_->eta);
  }

  gibbs::UserHistograms count_user_topics() override {
    gibbs::UserHistograms counts{{}, lengths_};
    for (const CountFrequencies& frequencies : sampler_->compute_user_statistics()) {
      counts.by_topic.push_back(to_histogram(frequencies));
    }
    return counts;
  }

  gibbs::WordHistogram count_word_topics() override {
    WordStatistics statistics = sampler_->compute_word_statistics();
    return {to_histogram(statistics.cells), std::move(statistics.topic_totals),
            statistics.active_word_count};
  }

  Index get_eta_interval() const override { return kEtaInterval; }

  void accumulate_counts() override { sampler_->accumulate_counts(); }

  RaggedArray<TopicCount> compute_mean_counts() override {
    Buffer<Index> offsets(token_count_ + 1);
    Buffer<TopicCount> items;
    sampler_->copy_mean_counts(offsets.data(), [&](Index size) {
      items.resize(size);
      return items.data();
    });
    const RaggedArray<TopicCount> counts{std::move(offsets), std::move(items)};
    return previous_counts_.size() > 0 ? add_counts(previous_counts_, counts, context_) : counts;
  }

 private:
  void add_lengths(Index user_count) {
    for (Index& user = active_user_count_; user < user_count; ++user) {
      lengths_.add(occurrence_offsets_[user + 1] - occurrence_offsets_[user]);
    }
  }

  Context context_;
  const gibbs::Priors* priors_;
  Index token_count_;
  Buffer<Index> occurrence_offsets_;
  RaggedArray<TopicCount> previous_counts_;
  Index active_user_count_ = 0;
  // Of the active users.
  stats::CountHistogram lengths_;
  std::shared_ptr<const DeviceCorpus> corpus_;
  std::unique_ptr<Sampler> sampler_;
};

}  // namespace

std::unique_ptr<gibbs::Chain> create_gpu_chain(const gibbs::ChainInput& input,
                                               Accelerator& accelerator, const Context& context) {
  return std::make_unique<GpuChain>(input, accelerator, context);
}

}  // namespace adsegment::lda::gpu
