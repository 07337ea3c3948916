#pragma once

#include <vector>

#include "lda/settings.hpp"

namespace adsegment::lda {

// Fits topics to the `users` that have a token, using the token codes of `corpus`. Topics are
// sorted by descending size. Throws InputError if no user has a token. If the token filter
// keeps none, the result has no known token and 0 iterations.
FitResult fit_topics(const audience::Corpus& corpus, std::vector<Code> users,
                     const LdaSettings& settings, const Context& context);

// Continues `previous_fit`, which must use the token codes of `corpus`. Topic indices are
// preserved. If the token filter keeps no token, the result has 0 iterations.
FitResult update_topics(const FitResult& previous_fit, const audience::Corpus& corpus,
                        const LdaSettings& settings, const Context& context);

}  // namespace adsegment::lda
