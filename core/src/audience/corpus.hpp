#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "audience/token_sources.hpp"
#include "common/ragged_builders.hpp"
#include "table/dictionary.hpp"

namespace adsegment::audience {

struct TokenCount {
  Code token;
  float count;

  static constexpr std::tuple kStoredMembers{&TokenCount::token, &TokenCount::count};
};

// The tokens of a corpus and how they were extracted. A model stores this to tokenise new input
// identically.
struct Vocabulary {
  Dictionary tokens;
  // The regular expression that extracted `tokens` from free text. Empty for tokenised input.
  std::string pattern;
  // If `tokens` are the column numbers of a matrix without column names, its column count;
  // otherwise 0.
  Index unnamed_column_count = 0;
  TokenSources sources = {};

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("tokens", self.tokens);
    visit("pattern", self.pattern);
    visit("unnamed_columns", self.unnamed_column_count);
    visit.since(2, "sources", self.sources);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_range("unnamed_columns", unnamed_column_count, 0, kMaxIds);
  }
};

// One document per user. A document's token codes are distinct and ascending, with positive counts.
struct Corpus {
  Dictionary users;
  Vocabulary vocabulary;
  RaggedArray<TokenCount> documents;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("users", self.users);
    visit("vocabulary", self.vocabulary);
    visit("documents", self.documents);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_length("documents", documents.size(), users.size(), "the user count");
    const auto is_valid = [token_count =
                               static_cast<Code>(vocabulary.tokens.size())](TokenCount entry) {
      return entry.token >= 0 && entry.token < token_count && entry.count > 0 &&
             entry.count < 1e20F;
    };
    validator.check_elements("documents.items", documents.items, is_valid,
                             "a token of `vocabulary` and a positive, finite count");
  }
};

std::vector<Code> get_all_user_codes(const Corpus& corpus);

// Sorts each document and sums the counts of duplicate tokens. The summation order is independent
// of the input row order.
RaggedArray<TokenCount> merge_duplicate_tokens(const RaggedArray<TokenCount>& documents,
                                               const Context& context);
// Sorts and merges one document in place: the range from `first` to the end of `output`.
void merge_duplicate_tokens(std::vector<TokenCount>& output,
                            std::vector<TokenCount>::iterator first);

// Returns the users whose `keep_mask` entry is nonzero, with only the tokens that they reference.
Corpus filter_corpus(const Corpus& corpus, const Mask& keep_mask, const Context& context);

// Adds the tokens of `other`, which has the same users, to `corpus`.
void add_tokens(Corpus& corpus, const Corpus& other, const Context& context);

// Removes unreferenced tokens from the vocabulary of `corpus` and recodes its documents.
void drop_unused_tokens(Corpus& corpus, const Context& context);

}  // namespace adsegment::audience
