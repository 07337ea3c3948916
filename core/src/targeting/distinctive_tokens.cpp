#include "targeting/distinctive_tokens.hpp"

#include "lda/tables.hpp"

namespace adsegment::targeting {

Texts find_distinctive_tokens(const lda::LdaModel& model, const Context& context) {
  constexpr Index kDistinctiveTokenCount = 5;
  const Table top =
      lda::make_top_token_table(model, kDistinctiveTokenCount, TokenRanking::kRelevance, context);
  Strings lines(model.topics.size() + 1);
  for (Index row = 0; row < top.get_row_count(); ++row) {
    std::string& line = lines[static_cast<Index>(top["segment"].get_number(row))];
    line += (line.empty() ? "" : ", ") +
            model.vocabulary.tokens.format_id(top["token"].get_value_index(row));
  }
  return to_texts(lines);
}

}  // namespace adsegment::targeting
