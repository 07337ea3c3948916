// Each function prints its results as one line of JSON. `device` is as in make_context().
#pragma once

#include <string>
#include <vector>

#include "audience/corpus.hpp"

namespace adsegment::bench {

// Prints the seconds of the process's first default fit, which on a GPU also initialises CUDA, and
// the median of 5 more. Each opens `device`, uploads the corpus and assigns all users.
void time_fit(const audience::Corpus& corpus, const std::string& device, Index k);

// Runs the default schedule with fixed priors. Prints the tokens per second of its median full
// sweep.
void time_sweep(const audience::Corpus& corpus, const std::string& device, Index k);

// Prints the seconds of one 5-fold study on the tables in `directory`, and its lift for each k.
void time_study(const std::string& directory, const std::string& device, int thread_count,
                const std::vector<Index>& k_values);

}  // namespace adsegment::bench
