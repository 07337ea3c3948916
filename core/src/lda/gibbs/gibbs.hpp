#pragma once

#include <vector>

#include "lda/settings.hpp"

namespace adsegment::lda::gibbs {

// Beyond `kDefaultOccurrences`, more users barely improve the topics. If `max_users` is set, the
// limit is `kMaxOccurrences` instead.
constexpr Index kDefaultOccurrences = 12'000'000;
constexpr Index kMaxOccurrences = 2'000'000'000;

// Returns the `users` with the smallest hashes, up to the limits above, in input order.
std::vector<Code> sample_training_users(const audience::Corpus& corpus, std::vector<Code> users,
                                        const LdaSettings& settings);

// Runs collapsed Gibbs sampling on `users`, each of whom must have a token. Large inputs are
// subsampled to the users with the smallest hashes.
FitResult fit_gibbs(const audience::Corpus& corpus, std::vector<Code> users,
                    const LdaSettings& settings, const Context& context);

// Samples the tokens of `users` with the counts and priors of `previous_fit` held fixed, and
// returns the summed counts. `previous_fit` must use the token codes of `corpus`.
FitResult update_gibbs(const FitResult& previous_fit, const audience::Corpus& corpus,
                       std::vector<Code> users, const LdaSettings& settings,
                       const Context& context);

}  // namespace adsegment::lda::gibbs
