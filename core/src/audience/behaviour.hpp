#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "audience/corpus.hpp"
#include "audience/removals.hpp"
#include "table/ids.hpp"
#include "table/reader.hpp"

namespace adsegment::audience {

// The behaviour table, validated but not yet aggregated. A negative user code marks a dropped row.
struct BehaviourRows {
  Ids users;
  // Each row's token, or its whole text if the input is free text.
  Ids contents;
  std::optional<Array<double>> counts;
  Vocabulary vocabulary;
  // For free text only: the token codes of each distinct value of `contents`.
  std::optional<RaggedArray<Code>> tokens_by_content;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("users", self.users);
    visit("contents", self.contents);
    visit("counts", self.counts);
    visit("vocabulary", self.vocabulary);
    visit("words", self.tokens_by_content);
  }
};

TableReader make_behaviour_reader(Frame frame, ColumnMap columns);

// Drops rows of `unknown_users` and rows with no token or a count of 0, and records them in
// `removals`. Free text is tokenised with `pattern`, or with the default pattern if `pattern` is
// empty.
BehaviourRows read_behaviour_rows(const TableReader& reader, const Dictionary& unknown_users,
                                  const std::string& pattern, Removals& removals,
                                  const Context& context);

// Converts each stored entry of `matrix` to a row. Unnamed rows (users) and columns (tokens) are
// numbered from 1. `name` identifies the matrix in error messages.
BehaviourRows read_behaviour_rows(const SparseMatrix& matrix, const std::string& name,
                                  const Dictionary& unknown_users, Removals& removals,
                                  const Context& context);

// Sums the counts by user and token. A user whose rows were all dropped gets an empty document.
Corpus aggregate_behaviour(const BehaviourRows& rows, const Context& context);

}  // namespace adsegment::audience
