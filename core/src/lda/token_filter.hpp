// Keeps stop words and rare tokens out of a model. A rare token can identify a person.
#pragma once

#include <vector>

#include "lda/settings.hpp"

namespace adsegment::lda {

// Returns `filter.min_users`, or its default for `vocabulary`.
Index get_min_users(const TokenFilter& filter, const audience::Vocabulary& vocabulary);

// Replaces `filter.stop_words` with the tokens that they stand for in `vocabulary`. The
// value "english" is a built-in list, and free text is normalised and split like the vocabulary's.
// Calls the host, so it must run on the calling thread.
void resolve_stop_words(TokenFilter& filter, const audience::Vocabulary& vocabulary,
                        const Context& context);

// Returns `corpus` with the same users and token codes, and only the tokens that pass `filter`
// among `users` or are known to `previous_topics` (which may be null). The documents of other users
// may be empty.
audience::Corpus filter_tokens(const audience::Corpus& corpus, const std::vector<Code>& users,
                               const TokenFilter& filter, const Topics* previous_topics,
                               const Context& context);

}  // namespace adsegment::lda
