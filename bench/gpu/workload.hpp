#pragma once

#include <string>

#include "adsegment/table/table.hpp"
#include "audience/corpus.hpp"
#include "lda/settings.hpp"

namespace adsegment::bench {

// Reads a table whose columns are the files of 32-bit integers in `directory`.
Frame read_frame(const std::string& directory);

// Reads the table `directory`/behaviour.
audience::Corpus read_corpus(const std::string& directory);

// Returns a context on all cores that runs LDA on `device`: "cpu", "cuda", or "host" for the GPU
// kernels on Thrust's CPU back end.
Context make_context(const std::string& device);

lda::LdaSettings make_settings(Index k);

}  // namespace adsegment::bench
