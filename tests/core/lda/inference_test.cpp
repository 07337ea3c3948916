#include "lda/inference.hpp"

#include "lda/corpora.hpp"
#include "lda/fit.hpp"
#include "lda/tables.hpp"

namespace adsegment::lda {
namespace {

class InferenceTest : public CoreTest {
 protected:
  void fit_fixture_topics(Index k) {
    LdaSettings settings;
    settings.k = k;
    settings.iterations = 20;
    topics = fit_topics(corpus, audience::get_all_user_codes(corpus), settings, context).topics;
    table = build_token_table(topics, context);
    probabilities = compute_topic_probabilities(topics, context);
  }

  // Returns the topic weights of `user` after six EM steps over all topics, in double precision.
  Numbers compute_reference_weights(Index user) const {
    const Index k = topics.size();
    Numbers weights(topics.alpha.begin(), topics.alpha.end());
    for (int step = 0; step < 6; ++step) {
      Numbers next_weights(topics.alpha.begin(), topics.alpha.end());
      for (const audience::TokenCount entry : corpus.documents[user]) {
        const double* row = &probabilities[entry.token * k];
        const double total = std::inner_product(weights.begin(), weights.end(), row, 0.0);
        for (Index topic = 0; topic < k; ++topic)
          next_weights[topic] += weights[topic] * row[topic] / total;
      }
      weights = next_weights;
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= total;
    return weights;
  }

  audience::Corpus corpus = simulate_corpus(3'000, 50, context);
  Topics topics;
  TokenTable table;
  Array<double> probabilities;
};

TEST_F(InferenceTest, SimdLevelsMatchDoubleReferenceAndEachOtherExactly) {
  fit_fixture_topics(13);
  Inference baseline(table, SimdLevel::kBaseline);
  for (int level = 0; level <= static_cast<int>(get_simd_level()); ++level) {
    Inference inference(table, static_cast<SimdLevel>(level));
    for (Index user = 0; user < 200; ++user) {
      inference.fit(corpus.documents[user]);
      baseline.fit(corpus.documents[user]);
      const Numbers expected = compute_reference_weights(user);
      for (const auto [topic, weight] : inference.get_top_topics(13))
        ASSERT_NEAR(weight, expected[topic], 1e-5);
      ASSERT_EQ(inference.compute_token_probability(5), baseline.compute_token_probability(5));
    }
  }
}

TEST_F(InferenceTest, TopTopicMatchesReferenceForAtLeast98PercentOfUsers) {
  fit_fixture_topics(150);
  Inference inference(table);
  int match_count = 0;
  for (Index user = 0; user < 1'000; ++user) {
    inference.fit(corpus.documents[user]);
    const Numbers expected = compute_reference_weights(user);
    match_count += inference.get_top_topics(1)[0].topic ==
                           std::max_element(expected.begin(), expected.end()) - expected.begin()
                       ? 1
                       : 0;
  }
  EXPECT_GE(match_count, 980);
}

TEST_F(InferenceTest, TokenProbabilitiesSumToOne) {
  fit_fixture_topics(150);
  Inference inference(table);
  inference.fit(corpus.documents[0]);
  double total = 0;
  for (Code token = 0; token < topics.known_token_count; ++token)
    total += inference.compute_token_probability(token);
  EXPECT_NEAR(total, 1, 1e-4);
}

}  // namespace
}  // namespace adsegment::lda
