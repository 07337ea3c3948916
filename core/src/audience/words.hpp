#pragma once

#include <string>

#include "common/ragged_builders.hpp"
#include "table/ids.hpp"

namespace adsegment::audience {

// Returns a regular expression that matches runs of letters, marks and digits, or overlapping
// character bigrams in scripts written without spaces. It uses syntax common to ICU and Python's
// regex module.
std::string get_default_word_pattern();

struct TokenizedTexts {
  Dictionary dictionary;
  RaggedArray<Code> by_text;
};

// Tokenises each of `texts` with `pattern`. The host's regex engine receives each distinct
// whitespace-delimited substring only once.
TokenizedTexts find_words(const Dictionary& texts, const std::string& pattern,
                          const Context& context);

}  // namespace adsegment::audience
