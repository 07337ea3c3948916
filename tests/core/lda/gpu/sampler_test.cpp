#include <cmath>
#include <map>
#include <numeric>

#include "lda/gpu/gpu_support.hpp"

namespace adsegment::lda::gpu {
namespace {

using Assignments = std::vector<std::uint16_t>;
// The tokens of each user, ascending, with repeats.
using Documents = std::vector<std::vector<std::int32_t>>;

// A sampler on `documents`, with the user and token of each element of Sampler::get_topics().
struct SamplerFixture {
  std::vector<std::pair<std::int32_t, std::int32_t>> token_users;
  Index token_count = 0;
  std::unique_ptr<DeviceCorpus> corpus;
  std::unique_ptr<Sampler> sampler;

  SamplerFixture(const Documents& documents, Index k, const PreviousCounts* previous = nullptr) {
    std::vector<Index> offsets{0};
    std::vector<IndexedValue> entries;
    std::vector<std::int32_t> users;
    for (const auto& document : documents) {
      users.push_back(static_cast<std::int32_t>(users.size()));
      for (const std::int32_t token : document) {
        entries.push_back({token, 1});
        token_users.emplace_back(token, users.back());
        token_count = std::max<Index>(token_count, token + 1);
      }
      offsets.push_back(std::ssize(entries));
    }
    std::ranges::sort(token_users);
    corpus =
        open_host_backend()->upload_corpus({std::ssize(users), offsets.data(), entries.data()});
    sampler = corpus->create_sampler({.topic_count = k,
                                      .token_count = token_count,
                                      .user_count = std::ssize(users),
                                      .users = users.data(),
                                      .occurrence_offsets = offsets.data(),
                                      .round_count = std::min<Index>(offsets.back(), 16),
                                      .initial_user_count = 1,
                                      .averaged_sweep_count = 2,
                                      .previous = previous});
  }
};

struct PosteriorCase {
  Documents documents;
  Numbers alpha;
  double eta;
  // Every token must have an entry, if any has.
  std::vector<std::vector<IndexedValue>> previous_counts = {};
};

// Returns the unnormalised collapsed posterior of `topics`, computed from its definition.
double compute_mass(const PosteriorCase& test, const SamplerFixture& fixture,
                    const Assignments& topics) {
  std::map<std::pair<Index, Index>, double> user_counts;
  std::map<std::pair<Index, Index>, double> word_counts;
  std::map<Index, double> totals;
  for (Index token = 0; token < std::ssize(test.previous_counts); ++token) {
    for (const auto [topic, count] : test.previous_counts[token]) {
      totals[topic] += word_counts[{token, topic}] = count;
    }
  }
  double mass = 1;
  for (Index i = 0; i < std::ssize(topics); ++i) {
    const auto [token, user] = fixture.token_users[i];
    mass *= (user_counts[{user, topics[i]}]++ + test.alpha[topics[i]]) *
            (word_counts[{token, topics[i]}]++ + test.eta) /
            (totals[topics[i]]++ + test.eta * static_cast<double>(fixture.token_count));
  }
  return mass;
}

// Returns the total variation distance between the sampler's state frequencies and the exact
// posterior. With at most 16 occurrences, each has its own round, so the sampler is exact.
double compute_distance(const PosteriorCase& test) {
  const Index k = std::ssize(test.alpha);
  std::vector<Index> offsets{0};
  std::vector<IndexedValue> entries;
  Numbers totals(k);
  for (const auto& row : test.previous_counts) {
    entries.insert(entries.end(), row.begin(), row.end());
    offsets.push_back(std::ssize(entries));
  }
  for (const auto [topic, count] : entries) totals[topic] += count;
  const Index row_count = std::ssize(test.previous_counts);
  const PreviousCounts previous{
      {row_count, offsets.data(), entries.data()}, totals.data(), row_count};
  const SamplerFixture fixture(test.documents, k, entries.empty() ? nullptr : &previous);
  fixture.sampler->activate_users(std::ssize(test.documents));

  constexpr int kSweepCount = 200'000;
  std::map<Assignments, double> frequencies;
  for (int sweep = 0; sweep < kSweepCount; ++sweep) {
    fixture.sampler->run_sweep(mix_bits(sweep), test.alpha, test.eta);
    frequencies[fixture.sampler->get_topics()] += 1.0 / kSweepCount;
  }
  std::map<Assignments, double> masses;
  double total = 0;
  Assignments topics(fixture.token_users.size());
  for (int code = 0; code < std::pow(k, topics.size()); ++code) {
    Index digits = code;
    for (std::uint16_t& topic : topics) topic = std::exchange(digits, digits / k) % k;
    total += masses[topics] = compute_mass(test, fixture, topics);
  }
  double distance = 0;
  for (const auto& [state, mass] : masses)
    distance += std::abs(frequencies[state] - mass / total) / 2;
  return distance;
}

TEST(GpuSampler, MatchesThePosteriorWithDenseLists) {
  EXPECT_LT(compute_distance({{{0, 0, 1}, {0, 2}}, {0.2, 0.5, 1}, 0.3}), 0.015);
}

TEST(GpuSampler, MatchesThePosteriorWithSparseLists) {
  EXPECT_LT(compute_distance({{{0, 0, 1}}, {0.4, 0.05, 0.05, 1, 0.05, 0.2, 0.1}, 0.4}), 0.015);
}

TEST(GpuSampler, MatchesThePosteriorForAWordWithAMatrixRow) {
  EXPECT_LT(compute_distance({{{0, 0, 0, 0, 0}, {0, 0, 0, 0, 1}}, {0.5, 0.2}, 0.5}), 0.02);
}

// An empty topic's prior is far above the others, so most draws exhaust their rejection attempts.
TEST(GpuSampler, MatchesThePosteriorWhenRejectionFails) {
  const PosteriorCase test{{{0}, {0}, {1}}, {1, 1, 1}, 0.01, {{{0, 3}, {1, 1}}, {{0, 1}, {1, 4}}}};
  EXPECT_LT(compute_distance(test), 0.015);
}

TEST(GpuSampler, MatchesThePosteriorWithPreviousCounts) {
  const PosteriorCase test{
      {{0, 1}, {0, 1}}, {0.5, 0.3, 0.8}, 0.2, {{{0, 2.5}, {2, 0.25}}, {{1, 1.5}, {2, 3}}}};
  EXPECT_LT(compute_distance(test), 0.015);
}

// Users of 1 to 40 tokens, so that both kinds of list occur, over frequent and rare words.
Documents make_documents() {
  Documents documents(300);
  for (Index user = 0; user < std::ssize(documents); ++user) {
    for (Index i = 0; i <= user % 40; ++i) {
      const std::uint64_t hash = combine_hash(user, i);
      documents[user].push_back(static_cast<std::int32_t>(hash % (i % 2 == 0 ? 150 : 2'000)));
    }
    std::ranges::sort(documents[user]);
  }
  return documents;
}

std::map<Index, Index> to_map(const CountFrequencies& frequencies) {
  std::map<Index, Index> map;
  for (const auto [count, frequency] : frequencies) map[count] = frequency;
  return map;
}

TEST(GpuSampler, StatisticsAndMeanCountsMatchTheAssignments) {
  constexpr Index kTopicCount = 50;
  const SamplerFixture fixture(make_documents(), kTopicCount);
  std::map<std::pair<Index, Index>, float> expected_means;
  std::map<std::pair<Index, Index>, Index> user_counts;
  std::map<std::pair<Index, Index>, Index> word_counts;
  std::vector<Index> totals;
  for (const Index user_count : {20, 100, 200, 300, 300}) {
    fixture.sampler->activate_users(user_count);
    fixture.sampler->run_sweep(expected_means.size() + user_count, Numbers(kTopicCount, 0.2), 0.1);
    if (user_count < 300) continue;
    fixture.sampler->accumulate_counts();
    user_counts = word_counts = {};
    totals.assign(kTopicCount, 0);
    const Assignments topics = fixture.sampler->get_topics();
    for (Index i = 0; i < std::ssize(topics); ++i) {
      const auto [token, user] = fixture.token_users[i];
      expected_means[{token, topics[i]}] += 0.5;
      ++user_counts[{user, topics[i]}];
      ++word_counts[{token, topics[i]}];
      ++totals.at(topics[i]);
    }
  }

  std::vector<std::map<Index, Index>> expected_by_topic(kTopicCount);
  for (const auto& [cell, count] : user_counts) ++expected_by_topic[cell.second][count];
  const std::vector<CountFrequencies> by_topic = fixture.sampler->compute_user_statistics();
  for (Index topic = 0; topic < kTopicCount; ++topic) {
    EXPECT_EQ(to_map(by_topic[topic]), expected_by_topic[topic]) << topic;
  }
  std::map<Index, Index> expected_cells;
  for (const auto& [cell, count] : word_counts) ++expected_cells[count];
  const WordStatistics statistics = fixture.sampler->compute_word_statistics();
  EXPECT_EQ(to_map(statistics.cells), expected_cells);
  EXPECT_EQ(statistics.topic_totals, totals);

  std::vector<Index> offsets(fixture.token_count + 1);
  std::vector<IndexedValue> entries;
  fixture.sampler->copy_mean_counts(offsets.data(), [&](Index size) {
    entries.resize(size);
    return entries.data();
  });
  std::map<std::pair<Index, Index>, float> means;
  Index word_count = 0;
  for (Index token = 0; token < fixture.token_count; ++token) {
    word_count += offsets[token + 1] > offsets[token] ? 1 : 0;
    for (Index i = offsets[token]; i < offsets[token + 1]; ++i) {
      means[{token, entries[i].index}] = entries[i].value;
    }
  }
  EXPECT_EQ(means, expected_means);
  EXPECT_EQ(statistics.active_word_count, word_count);
}

TEST(GpuSampler, LargeCountsAreBinnedWithinSixPercent) {
  for (const Index length : {32, 35, 63, 1'000, 65'535}) {
    const SamplerFixture fixture({std::vector<std::int32_t>(length)}, 1);
    const CountFrequency cell = fixture.sampler->compute_word_statistics().cells.at(0);
    EXPECT_NEAR(cell.count, length, static_cast<double>(length) / 16);
    EXPECT_EQ(cell.frequency, 1);
    EXPECT_EQ(fixture.sampler->compute_user_statistics().at(0).at(0).count, cell.count);
  }
}

}  // namespace
}  // namespace adsegment::lda::gpu
