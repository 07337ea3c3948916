#include "audience/corpus.hpp"

#include <algorithm>
#include <tuple>

#include "audience/recode.hpp"

namespace adsegment::audience {

std::vector<Code> get_all_user_codes(const Corpus& corpus) {
  std::vector<Code> users(corpus.users.size());
  std::iota(users.begin(), users.end(), 0);
  return users;
}

void merge_duplicate_tokens(std::vector<TokenCount>& output,
                            std::vector<TokenCount>::iterator first) {
  std::sort(first, output.end(), [](TokenCount a, TokenCount b) {
    return std::tie(a.token, a.count) < std::tie(b.token, b.count);
  });
  auto merged = first;
  for (auto next = first; next != output.end();) {
    const Code token = next->token;
    double count = 0;
    for (; next != output.end() && next->token == token; ++next) count += next->count;
    *merged++ = {token, static_cast<float>(count)};
  }
  output.erase(merged, output.end());
}

RaggedArray<TokenCount> merge_duplicate_tokens(const RaggedArray<TokenCount>& documents,
                                               const Context& context) {
  const auto is_out_of_order = [](TokenCount a, TokenCount b) { return a.token >= b.token; };
  const Index unsorted_block_count =
      sum_blocks(context, documents.make_blocks(), [&](Block block, int /*worker*/) {
        for (Index user = block.begin; user < block.end; ++user) {
          const auto tokens = documents[user];
          if (std::adjacent_find(tokens.begin(), tokens.end(), is_out_of_order) != tokens.end())
            return 1;
        }
        return 0;
      });
  if (unsorted_block_count == 0) return documents;

  return build_ragged_array<TokenCount>(
      context, documents.make_blocks(),
      [&](Index user, std::vector<TokenCount>& output, int /*worker*/) {
        const auto first =
            output.insert(output.end(), documents[user].begin(), documents[user].end());
        merge_duplicate_tokens(output, first);
      });
}

Corpus filter_corpus(const Corpus& corpus, const Mask& keep_mask, const Context& context) {
  Corpus filtered{filter_dictionary(corpus.users, keep_mask), corpus.vocabulary,
                  filter_groups(corpus.documents, keep_mask, context)};
  drop_unused_tokens(filtered, context);
  return filtered;
}

void add_tokens(Corpus& corpus, const Corpus& other, const Context& context) {
  Dictionary tokens = merge_dictionaries(other.vocabulary.tokens, corpus.vocabulary.tokens);
  const std::vector<Code> codes = tokens.find_codes(corpus.vocabulary.tokens);
  const std::vector<Code> other_codes = tokens.find_codes(other.vocabulary.tokens);
  const auto append_tokens = [&](Index user, std::vector<TokenCount>& output, int /*worker*/) {
    const Index first = std::ssize(output);
    for (const auto [token, count] : corpus.documents[user])
      output.push_back({codes[token], count});
    for (const auto [token, count] : other.documents[user]) {
      output.push_back({other_codes[token], count});
    }
    merge_duplicate_tokens(output, output.begin() + first);
  };
  corpus.documents =
      build_ragged_array<TokenCount>(context, other.documents.make_blocks(), append_tokens);
  corpus.vocabulary.tokens = std::move(tokens);
}

void drop_unused_tokens(Corpus& corpus, const Context& context) {
  drop_unused_ids(corpus.vocabulary.tokens, corpus.documents, &TokenCount::token, context);
}

}  // namespace adsegment::audience
