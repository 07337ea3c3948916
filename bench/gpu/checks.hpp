// Each function prints its results as one line of JSON. `device` is as in
// make_context().
#pragma once

#include <string>

#include "audience/corpus.hpp"

namespace adsegment::bench {

// Fits `k` topics on four fifths of the users with seeds 1 to `seed_count`, on the CPU and on
// `device`. Prints the mean perplexities of the other users, and the fraction of all users whose
// segment is equal on both under one model.
void compare_quality(const audience::Corpus& corpus, const std::string& device, Index k,
                     Index seed_count);

// Runs every kernel on `device`, with both weightings: a short fit, an update and inference. Prints
// a hash of all bits of the results.
void hash_results(const audience::Corpus& corpus, const std::string& device, Index k);

}  // namespace adsegment::bench
