#include "lda/gibbs/gibbs.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "lda/gibbs/cpu_chain.hpp"
#include "lda/gibbs/plan.hpp"
#include "lda/gibbs/state.hpp"
#include "lda/gibbs/topic_restart.hpp"
#include "lda/gpu/gpu_chain.hpp"
#include "lda/sample.hpp"

namespace adsegment::lda::gibbs {
namespace {

constexpr Index kMaxAveragedSweeps = 16;
constexpr Index kUpdateSweeps = 30;
// Burn-in fraction before `alpha` is optimised. Earlier updates concentrate the prior on the first
// topics to form.
constexpr double kAlphaBurnInFraction = 0.1;

// Returns the training sample of `users`, shuffled.
std::vector<Code> select_training_users(const audience::Corpus& corpus, std::vector<Code> users,
                                        const LdaSettings& settings, const Context& context) {
  return shuffle_users(sample_training_users(corpus, std::move(users), settings), corpus.users,
                       settings.seed, context);
}

// Grows with the mean document length, because longer documents mix more topics.
double compute_initial_alpha_sum(Index occurrence_count, Index user_count) {
  return std::max(
      1.0, std::sqrt(static_cast<double>(occurrence_count) / static_cast<double>(user_count)) / 4);
}

struct SamplerOptions {
  std::vector<Index> active_user_counts;
  Index iterations;
  bool optimizes_alpha;
  bool optimizes_eta;
};

std::unique_ptr<Chain> create_chain(const ChainInput& input, const Context& context) {
  gpu::Accelerator* const accelerator = context.get_accelerator();
  return accelerator != nullptr ? gpu::create_gpu_chain(input, *accelerator, context)
                                : create_cpu_chain(input, context);
}

// `previous_topics` may be null.
Topics run_sampler(const audience::Corpus& corpus, const std::vector<Code>& users,
                   const Topics* previous_topics, Priors priors, const SamplerOptions& options,
                   const LdaSettings& settings, const Context& context) {
  const auto total_work = static_cast<double>(std::accumulate(
      options.active_user_counts.begin(), options.active_user_counts.end(), Index{0}));
  const Index averaged_sweep_count =
      std::clamp<Index>((options.iterations + 3) / 4, 1, kMaxAveragedSweeps);
  // In an update, the first topics are drawn from the previous counts instead of at random.
  const Index initial_user_count =
      previous_topics != nullptr ? 0 : options.active_user_counts.front();
  const std::unique_ptr<Chain> chain =
      create_chain({&corpus, &users, initial_user_count, averaged_sweep_count, previous_topics,
                    &settings, &priors},
                   context);
  double completed_fraction = 0;
  for (Index sweep = 0; sweep < std::ssize(options.active_user_counts); ++sweep) {
    const Index remaining_sweep_count = std::ssize(options.active_user_counts) - sweep - 1;
    chain->activate_users(options.active_user_counts[sweep]);
    chain->run_sweep(combine_hash(salt_seed(settings.seed, Salt::kSweep), sweep));
    if (options.optimizes_alpha && completed_fraction > kAlphaBurnInFraction && sweep % 2 == 0)
      optimize_alpha(priors, chain->count_user_topics());
    if (options.optimizes_eta && remaining_sweep_count % chain->get_eta_interval() == 0)
      optimize_eta(priors, chain->count_word_topics());
    if (remaining_sweep_count < averaged_sweep_count) chain->accumulate_counts();
    const double previous_fraction = completed_fraction;
    completed_fraction += static_cast<double>(options.active_user_counts[sweep]) / total_work;
    if (previous_topics == nullptr && is_restart_due(previous_fraction, completed_fraction)) {
      const std::uint64_t key = combine_hash(salt_seed(settings.seed, Salt::kFirstTopic), sweep);
      for (const auto& [source, target] : chain->restart_dead_topics(key)) {
        if (options.optimizes_alpha) priors.alpha[target] = priors.alpha[source] /= 2;
      }
    }
    context.advance_progress(static_cast<double>(options.active_user_counts[sweep]) / total_work);
  }
  return recompute_totals(
      {chain->compute_mean_counts(), priors.alpha, priors.eta, settings.weighting, {}, 0});
}

}  // namespace

std::vector<Code> sample_training_users(const audience::Corpus& corpus, std::vector<Code> users,
                                        const LdaSettings& settings) {
  if (settings.max_users) {
    users = sample_users(std::move(users), corpus.users, settings.seed, *settings.max_users);
  }
  return sample_users(std::move(users), corpus.users, settings.seed,
                      settings.max_users ? kMaxOccurrences : kDefaultOccurrences, [&](Code user) {
                        return count_occurrences(corpus.documents[user], settings.weighting);
                      });
}

FitResult fit_gibbs(const audience::Corpus& corpus, std::vector<Code> users,
                    const LdaSettings& settings, const Context& context) {
  users = select_training_users(corpus, std::move(users), settings, context);
  const Index occurrence_count =
      sum_blocks(context, make_even_blocks(std::ssize(users)), [&](Block block, int) {
        Index sum = 0;
        for (Index i = block.begin; i < block.end; ++i)
          sum += count_occurrences(corpus.documents[users[i]], settings.weighting);
        return sum;
      });
  const Index iterations =
      settings.iterations.value_or(compute_default_iterations(occurrence_count));
  const SamplerOptions options{plan_sweeps(std::ssize(users), settings.k, iterations), iterations,
                               !settings.alpha, !settings.eta};
  const double alpha =
      settings.alpha.value_or(compute_initial_alpha_sum(occurrence_count, std::ssize(users)) /
                              static_cast<double>(settings.k));
  const Topics topics =
      run_sampler(corpus, users, nullptr,
                  {std::vector(settings.k, alpha), settings.eta.value_or(kMinOptimizedEta)},
                  options, settings, context);
  return {topics, iterations, std::ssize(users), {}};
}

FitResult update_gibbs(const FitResult& previous_fit, const audience::Corpus& corpus,
                       std::vector<Code> users, const LdaSettings& settings,
                       const Context& context) {
  users = select_training_users(corpus, std::move(users), settings, context);
  const Index iterations = settings.iterations.value_or(kUpdateSweeps);
  const Array<double>& alpha = previous_fit.topics.alpha;
  const Topics topics = run_sampler(
      corpus, users, &previous_fit.topics, {{alpha.begin(), alpha.end()}, previous_fit.topics.eta},
      {std::vector(iterations, std::ssize(users)), iterations, false, false}, settings, context);
  return {topics, iterations, previous_fit.user_count + std::ssize(users), {}};
}

}  // namespace adsegment::lda::gibbs
