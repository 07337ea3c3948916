#include <chrono>
#include <cmath>
#include <thread>

#include "lda/fit.hpp"
#include "lda/gpu/gpu_support.hpp"
#include "lda/model.hpp"
#include "serialization/archive.hpp"

namespace adsegment::lda::gpu {
namespace {

using GpuFit = GpuTest;

double compute_perplexity(const Topics& topics, const audience::Corpus& corpus,
                          const std::vector<Code>& users, const Context& context) {
  return score_held_out_tokens(build_token_table(topics, context), corpus, {}, users, 1, context)
      .compute_perplexity();
}

// Unpacking validates every field.
void validate_model(const LdaModel& model) {
  serialization::unpack_object<LdaModel>(serialization::pack_object(model));
}

Numbers sum_counts_by_token(const Topics& topics) {
  Numbers sums(topics.by_token.size());
  for (Index token = 0; token < topics.by_token.size(); ++token) {
    for (const TopicCount entry : topics.by_token[token]) sums[token] += entry.count;
    sums[token] = std::round(sums[token]);
  }
  return sums;
}

TEST_F(GpuFit, PerplexityIsWithinThreePercentOfTheCpuSampler) {
  const audience::Corpus corpus = simulate_corpus(6'000, 10, context);
  const std::vector<Code> users = audience::get_all_user_codes(corpus);
  const std::vector training_users(users.begin(), users.begin() + 4'000);
  const std::vector test_users(users.begin() + 4'000, users.end());
  for (const Weighting weighting : {Weighting::kBinary, Weighting::kCount}) {
    const auto fit_and_score = [&](const Context& fit_context) {
      const FitResult fit =
          fit_topics(corpus, training_users, make_settings(20, 30, weighting), fit_context);
      return compute_perplexity(fit.topics, corpus, test_users, context);
    };
    EXPECT_LT(fit_and_score(gpu_context), 1.03 * fit_and_score(context));
  }
}

TEST_F(GpuFit, ResultDependsOnTheSeedButNotOnTheThreadCount) {
  const audience::Corpus corpus = simulate_corpus(500, 5, context);
  const auto fit_totals = [&](std::uint64_t seed, int thread_count) {
    LdaSettings settings = make_settings(8, 5);
    settings.seed = seed;
    const LdaModel model = fit_model(corpus, settings, gpu_context.limit_threads(thread_count));
    EXPECT_NO_THROW(validate_model(model));
    return Numbers(model.topics.totals.begin(), model.topics.totals.end());
  };
  EXPECT_EQ(fit_totals(1, 1), fit_totals(1, 4));
  EXPECT_NE(fit_totals(1, 1), fit_totals(2, 1));
}

TEST_F(GpuFit, ThinsAndRoundsCountsAsTheCpuSamplerDoes) {
  const audience::Corpus corpus =
      make_corpus(Table()
                      .add_column("user", Numbers{1, 1, 1, 2, 2})
                      .add_column("token", Numbers{1, 2, 3, 1, 4})
                      .add_column("count", Numbers{9e4, 1, 3e4, 0.2, 2.5}),
                  context);
  const LdaSettings settings = make_settings(3, 2, Weighting::kCount);
  EXPECT_EQ(sum_counts_by_token(fit_model(corpus, settings, gpu_context).topics),
            sum_counts_by_token(fit_model(corpus, settings, context).topics));
}

TEST_F(GpuFit, UpdateAddsToThePreviousCountsAndLearnsNewTokens) {
  const LdaSettings settings = make_settings(10, 10);
  const LdaModel model = fit_model(simulate_corpus(300, 10, context), settings, context);
  const audience::Corpus corpus = simulate_corpus(2'000, 20, context);
  const LdaModel updated = update_model(model, corpus, settings, gpu_context);
  const LdaModel expected = update_model(model, corpus, settings, context);
  EXPECT_NO_THROW(validate_model(updated));
  EXPECT_GT(updated.topics.known_token_count, model.topics.known_token_count);
  EXPECT_EQ(sum_counts_by_token(updated.topics), sum_counts_by_token(expected.topics));
}

TEST_F(GpuFit, RejectsJobsThatExceedDeviceMemory) {
  const audience::Corpus corpus = simulate_corpus(2'000, 10, context);
  const auto make_fit = [&](Index k, Index available_bytes) {
    return [&, k, available_bytes] {
      fit_model(corpus, make_settings(k, 1),
                use_backend(context, open_host_backend(available_bytes)));
    };
  };
  EXPECT_TRUE(throws_input_error(make_fit(10, 1'000), "A corpus of 2000 users needs 1 MB"));
  EXPECT_TRUE(throws_input_error(make_fit(10, 500'000), "with `k` = 10 needs"));
  EXPECT_TRUE(throws_input_error(make_fit(4'000, 5'000'000), "has 5 MB available. Lower `k`"));
  EXPECT_NO_THROW(make_fit(10, 5'000'000)());
}

TEST_F(GpuFit, StopsWhenCancelled) {
  const audience::Corpus corpus = simulate_corpus(100, 5, context);
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    gpu_context.cancel();
  });
  EXPECT_THROW(fit_model(corpus, make_settings(5, 1'000'000), gpu_context), Context::Cancelled);
}

TEST_F(GpuFit, UploadsACorpusOnce) {
  const audience::Corpus corpus = simulate_corpus(100, 5, context);
  Accelerator& accelerator = *gpu_context.get_accelerator();
  const auto uploaded = accelerator.upload_corpus(corpus.documents);
  fit_model(corpus, make_settings(5, 2), gpu_context);
  EXPECT_EQ(accelerator.upload_corpus(corpus.documents), uploaded);
  EXPECT_NE(accelerator.upload_corpus(simulate_corpus(100, 5, context).documents), uploaded);
}

}  // namespace
}  // namespace adsegment::lda::gpu
