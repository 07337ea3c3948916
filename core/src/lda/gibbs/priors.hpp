#pragma once

#include <span>
#include <vector>

#include "stats/count_histogram.hpp"

namespace adsegment::lda::gibbs {

// For large k the maximum-likelihood eta is below this bound, but surplus topics then split the
// vocabularies of true topics, which worsens held-out prediction.
constexpr double kMinOptimizedEta = 0.01;

struct Priors {
  std::vector<double> alpha;
  double eta = 0;
};

// The sufficient statistics for alpha, over the active users.
struct UserHistograms {
  // For each topic, the frequency of each non-zero count of a user in that topic.
  std::vector<stats::CountHistogram> by_topic;
  stats::CountHistogram lengths;
};

// The sufficient statistics for eta, over the active words.
struct WordHistogram {
  // The frequency of each count in the word-topic matrix.
  stats::CountHistogram cells;
  std::vector<Index> topic_totals;
  Index active_word_count = 0;
};

// Shrinks the positive `alpha` toward its mean if a few topics dominate it, and caps each element.
void bound_alpha_asymmetry(std::span<double> alpha);

// Updates `priors.alpha` by Minka's fixed-point iteration for the Dirichlet-multinomial likelihood.
// With psi the digamma function, n_dk the count of active user d in topic k, n_d the sum of n_dk
// over k, and A the sum of alpha_k:
//   alpha_k *= sum_d [psi(n_dk + alpha_k) - psi(alpha_k)] / sum_d [psi(n_d + A) - psi(A)].
// The result of each step is clamped to the bounds in priors.cpp.
void optimize_alpha(Priors& priors, const UserHistograms& histograms);
// Updates the symmetric `priors.eta` by the same iteration. With n_wk the count of word w in topic
// k, n_k the total of topic k, and V the active word count:
//   eta *= sum_wk [psi(n_wk + eta) - psi(eta)] / (V sum_k [psi(n_k + V eta) - psi(V eta)]).
// The result is at least `kMinOptimizedEta`.
void optimize_eta(Priors& priors, const WordHistogram& histogram);

}  // namespace adsegment::lda::gibbs
