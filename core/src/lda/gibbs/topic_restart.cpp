#include "lda/gibbs/topic_restart.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "adsegment/common/interrupt.hpp"
#include "common/ragged_builders.hpp"
#include "common/random.hpp"
#include "common/sequence.hpp"
#include "stats/special.hpp"

namespace adsegment::lda::gibbs {
namespace {

constexpr std::array kRestartFractions = {0.15, 0.3, 0.45, 0.6};
// A topic is dead if its total is below this share of the mean total.
constexpr double kDeadTopicShare = 0.05;
// The approximate number of occurrences on which a topic's split is tested.
constexpr double kSplitSampleSize = 3'000;
constexpr int kPowerIterations = 16;
constexpr int kRefinementSweeps = 3;

struct Occurrence {
  std::uint32_t user;
  std::int32_t word;
};

// A sample of one topic's occurrences, with users and words renumbered consecutively.
struct TopicSample {
  std::vector<std::int32_t> original_words;
  std::vector<Index> user_offsets;
  std::vector<std::int32_t> words;

  // `by_word` must be sorted by word.
  explicit TopicSample(std::span<const Occurrence> by_word) {
    std::vector<Occurrence> occurrences;
    for (const auto [user, word] : by_word) {
      if (original_words.empty() || original_words.back() != word) original_words.push_back(word);
      occurrences.push_back({user, static_cast<std::int32_t>(original_words.size() - 1)});
    }
    std::ranges::stable_sort(occurrences, {}, &Occurrence::user);
    for (Index i = 0; i < std::ssize(occurrences); ++i) {
      if (i == 0 || occurrences[i].user != occurrences[i - 1].user) user_offsets.push_back(i);
      words.push_back(occurrences[i].word);
    }
    user_offsets.push_back(std::ssize(words));
  }

  Index get_user_count() const { return std::ssize(user_offsets) - 1; }
  std::span<const std::int32_t> get_words(Index user) const {
    return {words.data() + user_offsets[user], words.data() + user_offsets[user + 1]};
  }
};

// Returns each user's coordinate on the leading non-constant singular vector of the user-word
// matrix. Adding the mean degree to each degree keeps isolated users and words from dominating it.
std::vector<double> embed_users(const TopicSample& sample, std::uint64_t key) {
  const auto size = static_cast<double>(sample.words.size());
  std::vector<double> word_degrees(sample.original_words.size(),
                                   size / static_cast<double>(sample.original_words.size()));
  for (const std::int32_t word : sample.words) ++word_degrees[word];
  const double mean_length = size / static_cast<double>(sample.get_user_count());
  RandomStream random(key);
  std::vector<double> coordinates(sample.get_user_count());
  for (double& coordinate : coordinates) coordinate = random.draw_uniform() - 0.5;
  std::vector<double> word_values(word_degrees.size());
  for (int iteration = 0; iteration < kPowerIterations; ++iteration) {
    std::ranges::fill(word_values, 0);
    for (Index user = 0; user < sample.get_user_count(); ++user) {
      for (const std::int32_t word : sample.get_words(user)) word_values[word] += coordinates[user];
    }
    std::ranges::transform(word_values, word_degrees, word_values.begin(), std::divides<>());
    double mean = 0;
    for (Index user = 0; user < sample.get_user_count(); ++user) {
      const auto length = static_cast<double>(sample.get_words(user).size());
      double sum = 0;
      for (const std::int32_t word : sample.get_words(user)) sum += word_values[word];
      coordinates[user] = sum / (length + mean_length);
      mean += coordinates[user] * length / size;
    }
    for (double& coordinate : coordinates) coordinate -= mean;
  }
  return coordinates;
}

// The counts of a mixture of two Dirichlet-multinomial clusters of users.
class ClusterPair {
 public:
  ClusterPair(Index word_count, const AssignmentCounts& counts)
      : eta_(counts.eta),
        eta_sum_(counts.eta * static_cast<double>(counts.active_word_count)),
        word_counts_(word_count) {}

  void add_user(std::span<const std::int32_t> words, int cluster, double weight) {
    for (const std::int32_t word : words) word_counts_[word][cluster] += weight;
    totals_[cluster] += weight * static_cast<double>(words.size());
    user_counts_[cluster] += weight;
  }

  // These return odds of cluster 1 against cluster 0. A negative `word` is absent from the sample.
  double compute_prior_log_odds() const {
    return std::log((user_counts_[1] + 1) / (user_counts_[0] + 1));
  }
  double compute_word_log_odds(Index word) const {
    const Pair counts = word < 0 ? Pair{} : word_counts_[word];
    return std::log((counts[1] + eta_) * (totals_[0] + eta_sum_) /
                    ((counts[0] + eta_) * (totals_[1] + eta_sum_)));
  }

  // Returns the log marginal likelihood of the two clusters minus that of their union.
  double compute_split_gain() const {
    const auto compute_gain = [](const Pair& counts, double prior) {
      if (counts[0] == 0 || counts[1] == 0) return 0.0;
      return stats::log_gamma(counts[0] + prior) + stats::log_gamma(counts[1] + prior) -
             stats::log_gamma(counts[0] + counts[1] + prior) - stats::log_gamma(prior);
    };
    double gain = compute_gain(user_counts_, 1) - compute_gain(totals_, eta_sum_);
    for (const Pair& counts : word_counts_) gain += compute_gain(counts, eta_);
    return gain;
  }

  double get_smaller_share() const {
    return std::min(totals_[0], totals_[1]) / (totals_[0] + totals_[1]);
  }

 private:
  using Pair = std::array<double, 2>;

  double eta_;
  double eta_sum_;
  std::vector<Pair> word_counts_;
  Pair totals_{};
  Pair user_counts_{};
};

struct SplitCandidate {
  double gain = 0;
  double prior_log_odds = 0;
  double unsampled_word_log_odds = 0;
  std::unordered_map<std::int32_t, double> word_log_odds;
};

// Returns a gain of 0 if the smaller cluster would have a share below `min_share`.
SplitCandidate evaluate_split(const TopicSample& sample, const AssignmentCounts& counts,
                              double min_share, std::uint64_t key) {
  const std::vector<double> coordinates = embed_users(sample, key);
  ClusterPair clusters(std::ssize(sample.original_words), counts);
  std::vector<int> labels(coordinates.size());
  for (Index user = 0; user < std::ssize(labels); ++user) {
    labels[user] = coordinates[user] > 0 ? 1 : 0;
    clusters.add_user(sample.get_words(user), labels[user], 1);
  }
  for (int sweep = 0; sweep < kRefinementSweeps; ++sweep) {
    for (Index user = 0; user < std::ssize(labels); ++user) {
      const std::span<const std::int32_t> words = sample.get_words(user);
      clusters.add_user(words, labels[user], -1);
      double log_odds = clusters.compute_prior_log_odds();
      for (const std::int32_t word : words) log_odds += clusters.compute_word_log_odds(word);
      labels[user] = log_odds > 0 ? 1 : 0;
      clusters.add_user(words, labels[user], 1);
    }
  }
  SplitCandidate candidate{
      clusters.get_smaller_share() < min_share ? 0 : clusters.compute_split_gain(),
      clusters.compute_prior_log_odds(),
      clusters.compute_word_log_odds(-1),
      {}};
  for (Index word = 0; candidate.gain > 0 && word < std::ssize(sample.original_words); ++word) {
    candidate.word_log_odds[sample.original_words[word]] = clusters.compute_word_log_odds(word);
  }
  return candidate;
}

// Returns, by topic, the indices and words of the occurrences whose user is at most
// `max_users[topic]`. A negative bound excludes the topic.
RaggedArray<std::pair<Index, std::int32_t>> group_occurrences(const AssignmentCounts& counts,
                                                              const std::vector<Index>& max_users,
                                                              const Context& context) {
  const Index topic_count = std::ssize(max_users);
  const auto emit_occurrences = [&](Index word, const auto& emit) {
    const Index begin = counts.word_offsets[word];
    for (Index i = begin; i < begin + counts.active_counts[word]; ++i) {
      if (counts.topics[i] < topic_count && counts.users[i] <= max_users[counts.topics[i]]) {
        emit(counts.topics[i], {i, static_cast<std::int32_t>(word)});
      }
    }
  };
  return group_items<std::pair<Index, std::int32_t>>(context, std::ssize(counts.active_counts),
                                                     topic_count, emit_occurrences);
}

// Returns the `occurrences` of the users that `candidate` assigns to cluster 1.
std::vector<Index> select_moved_occurrences(
    std::span<const std::pair<Index, std::int32_t>> occurrences, const SplitCandidate& candidate,
    const AssignmentCounts& counts) {
  std::unordered_map<std::uint32_t, double> user_log_odds;
  for (const auto& [index, word] : make_interruptible_range(occurrences)) {
    const auto entry = candidate.word_log_odds.find(word);
    user_log_odds[counts.users[index]] +=
        entry == candidate.word_log_odds.end() ? candidate.unsampled_word_log_odds : entry->second;
  }
  std::vector<Index> moved;
  for (const auto& [index, word] : make_interruptible_range(occurrences)) {
    if (user_log_odds[counts.users[index]] + candidate.prior_log_odds > 0) moved.push_back(index);
  }
  return moved;
}

}  // namespace

bool is_restart_due(double previous_fraction, double fraction) {
  return fraction <= 0.75 && std::ranges::any_of(kRestartFractions, [&](double due_fraction) {
           return previous_fraction < due_fraction && due_fraction <= fraction;
         });
}

std::vector<TopicSplit> find_topic_splits(const AssignmentCounts& counts, std::uint64_t key,
                                          const Context& context) {
  const std::span<const Index> totals = counts.topic_totals;
  const Index topic_count = std::ssize(totals);
  const double min_live_total = kDeadTopicShare *
                                static_cast<double>(std::reduce(totals.begin(), totals.end())) /
                                static_cast<double>(topic_count);
  std::vector<std::uint16_t> dead_topics;
  std::vector<Index> max_users(topic_count, -1);
  for (const auto topic : argsort_descending<std::uint16_t>(totals)) {
    const auto total = static_cast<double>(totals[topic]);
    if (total <= min_live_total) {
      dead_topics.push_back(topic);
    } else {
      max_users[topic] = std::llround(counts.max_user * std::min(1.0, kSplitSampleSize / total));
    }
  }
  if (dead_topics.empty()) return {};

  const auto samples = group_occurrences(counts, max_users, context);
  std::vector<SplitCandidate> candidates(topic_count);
  std::vector<double> gains(topic_count);
  run_tasks(context, topic_count, [&](Index topic, int /*worker*/) {
    if (samples[topic].empty()) return;
    std::vector<Occurrence> occurrences;
    for (const auto& [index, word] : samples[topic])
      occurrences.push_back({counts.users[index], word});
    candidates[topic] = evaluate_split(TopicSample(occurrences), counts,
                                       min_live_total / static_cast<double>(totals[topic]),
                                       combine_hash(key, topic));
    gains[topic] = candidates[topic].gain;
  });

  std::vector<TopicSplit> splits;
  std::ranges::fill(max_users, -1);
  for (const auto topic : argsort_descending<std::uint16_t>(gains)) {
    if (gains[topic] <= 0 || dead_topics.empty()) break;
    splits.push_back({topic, dead_topics.back(), {}});
    dead_topics.pop_back();
    max_users[topic] = counts.max_user;
  }
  if (splits.empty()) return {};
  const auto occurrences = group_occurrences(counts, max_users, context);
  run_tasks(context, std::ssize(splits), [&](Index i, int /*worker*/) {
    const std::uint16_t source = splits[i].source;
    splits[i].occurrences =
        select_moved_occurrences(occurrences[source], candidates[source], counts);
  });
  return splits;
}

}  // namespace adsegment::lda::gibbs
