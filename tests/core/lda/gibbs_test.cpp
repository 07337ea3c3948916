#include <cmath>
#include <map>

#include "lda/corpora.hpp"
#include "lda/gibbs/plan.hpp"
#include "lda/gibbs/priors.hpp"
#include "lda/gibbs/sweeper.hpp"
#include "lda/sample.hpp"

namespace adsegment::lda::gibbs {
namespace {

using Gibbs = CoreTest;

// Returns the unnormalised collapsed posterior of `state.assignments`, computed from its
// definition.
double compute_posterior(const SamplerState& state, const Priors& priors) {
  std::map<std::pair<Index, Topic>, double> user_topic_counts;
  std::map<std::pair<Index, Topic>, double> word_topic_counts;
  std::map<Topic, double> totals;
  double product = 1;
  for (Index word = 0; word < state.occurrences.size(); ++word) {
    for (Index i = state.occurrences.offsets[word]; i < state.occurrences.offsets[word + 1]; ++i) {
      const Topic topic = state.assignments[i];
      product *= (user_topic_counts[{state.occurrences.items[i], topic}]++ + priors.alpha[topic]) *
                 (word_topic_counts[{word, topic}]++ + priors.eta) /
                 (totals[topic]++ + priors.eta * static_cast<double>(state.occurrences.size()));
    }
  }
  return product;
}

// Returns the total variation distance between the sampler's state frequencies and the exact
// posterior.
double compute_posterior_distance(const Table& behaviour, const Priors& priors,
                                  const Context& context) {
  const audience::Corpus corpus = make_corpus(behaviour, context);
  LdaSettings settings;
  settings.k = std::ssize(priors.alpha);
  settings.weighting = Weighting::kCount;
  SamplerState state =
      initialize_state(corpus, audience::get_all_user_codes(corpus), 1, settings, context);
  activate_users(state, corpus.users.size(), context);
  Sweeper sweeper(state, priors, context.limit_threads(1));
  constexpr int kSweepCount = 300'000;
  std::map<Buffer<Topic>, double> state_frequencies;
  for (int sweep = 0; sweep < kSweepCount; ++sweep) {
    sweeper.run_sweep(mix_bits(sweep));
    state_frequencies[state.assignments] += 1.0 / kSweepCount;
  }
  std::map<Buffer<Topic>, double> exact_masses;
  double total = 0;
  for (int code = 0; code < std::pow(settings.k, state.assignments.size()); ++code) {
    Index digits = code;
    for (Topic& topic : state.assignments)
      topic = std::exchange(digits, digits / settings.k) % settings.k;
    total += exact_masses[state.assignments] = compute_posterior(state, priors);
  }
  double distance = 0;
  for (const auto& [topics, mass] : exact_masses)
    distance += std::abs(state_frequencies[topics] - mass / total) / 2;
  return distance;
}

TEST_F(Gibbs, StateFrequenciesMatchExactPosterior) {
  const Table repeated_token_table = Table()
                                         .add_column("user", Numbers{1, 1, 2, 2})
                                         .add_column("token", Numbers{1, 2, 1, 3})
                                         .add_column("count", Numbers{2, 1, 1, 1});
  EXPECT_LT(compute_posterior_distance(repeated_token_table, {{0.2, 0.5, 1}, 0.3}, context), 0.015);
}

TEST_F(Gibbs, StateFrequenciesMatchExactPosteriorWithRejectionSampling) {
  Priors priors{Numbers(18), 0.4};
  for (Index topic = 0; topic < 18; ++topic) priors.alpha[topic] = topic % 3 == 0 ? 0.4 : 0.05;
  const Table two_word_table =
      Table().add_column("user", Numbers{1, 1}).add_column("token", Numbers{1, 2});
  EXPECT_LT(compute_posterior_distance(two_word_table, priors, context), 0.015);
}

TEST_F(Gibbs, UserTopicCountsAndTotalsMatchAssignments) {
  const audience::Corpus corpus = simulate_corpus(8'000, 10, context);
  LdaSettings settings;
  settings.k = 70;
  settings.weighting = Weighting::kCount;
  SamplerState state =
      initialize_state(corpus, audience::get_all_user_codes(corpus), 100, settings, context);
  const Priors priors{Numbers(70, 0.5), 0.1};
  Sweeper sweeper(state, priors, context);
  for (const Index user_count : {100, 3'000, 8'000, 8'000}) {
    activate_users(state, user_count, context);
    sweeper.run_sweep(user_count);
  }
  std::map<std::pair<UserOffset, Topic>, int> expected_counts;
  std::vector<Index> expected_totals(70);
  for (Index i = 0; i < std::ssize(state.assignments); ++i) {
    ++expected_counts[{state.occurrences.items[i], state.assignments[i]}];
    ++expected_totals.at(state.assignments[i]);
  }
  std::map<std::pair<UserOffset, Topic>, int> actual_counts;
  for (const UserOffset user : state.user_offsets) {
    for (const Slot* slot = state.get_slots(user); *slot != 0; ++slot)
      actual_counts[{user, get_slot_topic(*slot)}] = get_slot_count(*slot);
  }
  EXPECT_EQ(state.topic_totals, expected_totals);
  EXPECT_TRUE(actual_counts == expected_counts);
}

TEST_F(Gibbs, SweepPlanCostApproximatesIterationCount) {
  for (const Index user_count : {10, 5'000, 1'000'000}) {
    const std::vector<Index> active_user_counts = plan_sweeps(user_count, 100, 40);
    const auto cost = static_cast<double>(
        std::accumulate(active_user_counts.begin(), active_user_counts.end(), Index{0}));
    EXPECT_NEAR(cost / static_cast<double>(user_count), 40, 4);
    EXPECT_TRUE(std::is_sorted(active_user_counts.begin(), active_user_counts.end()));
    EXPECT_EQ(active_user_counts.back(), user_count);
  }
}

TEST_F(Gibbs, LargerSampleContainsSmallerSample) {
  const audience::Corpus corpus = simulate_corpus(20'000, 2, context);
  const auto draw_sample = [&](Index size) {
    return sample_users(audience::get_all_user_codes(corpus), corpus.users, 1, size);
  };
  const std::vector<Code> small_sample = draw_sample(777);
  const std::vector<Code> large_sample = draw_sample(5'000);
  EXPECT_EQ(small_sample.size(), 777);
  EXPECT_TRUE(std::includes(large_sample.begin(), large_sample.end(), small_sample.begin(),
                            small_sample.end()));
}

TEST_F(Gibbs, AlphaBoundPreservesSumAndSpreadsConcentratedPrior) {
  Numbers few_topics{0.4, 0.1, 0.1};
  bound_alpha_asymmetry(few_topics);
  for (const double alpha : few_topics) EXPECT_DOUBLE_EQ(alpha, 0.2);

  Numbers concentrated(40, 0.001);
  concentrated[0] = 0.461;
  bound_alpha_asymmetry(concentrated);
  double entropy = 0;
  for (const double alpha : concentrated) entropy -= alpha / 0.5 * std::log(alpha / 0.5);
  EXPECT_NEAR(std::exp(entropy), 10, 0.01);

  Numbers spread(40, 0.01);
  spread[0] = 0.1;
  bound_alpha_asymmetry(spread);
  EXPECT_EQ(spread[0], 0.1);
}

}  // namespace
}  // namespace adsegment::lda::gibbs
