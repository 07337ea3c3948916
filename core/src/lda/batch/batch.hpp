// The mini-batch methods: `online`, and `variational` (Hoffman, Blei and Bach, 2010).
#pragma once

#include <vector>

#include "lda/settings.hpp"

namespace adsegment::lda::batch {

// Fits topics to `users`, each of whom must have a token.
FitResult fit_minibatch(const audience::Corpus& corpus, std::vector<Code> users,
                        const LdaSettings& settings, const Context& context);

// Continues `previous_fit` on `users`. `previous_fit` must use the token codes of `corpus`.
FitResult update_minibatch(const FitResult& previous_fit, const audience::Corpus& corpus,
                           const std::vector<Code>& users, const LdaSettings& settings,
                           const Context& context);

}  // namespace adsegment::lda::batch
