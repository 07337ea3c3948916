#include "lda/token_filter.hpp"

#include <algorithm>
#include <sstream>

#include "adsegment/common/interrupt.hpp"
#include "audience/words.hpp"

namespace adsegment::lda {
namespace {

constexpr Index kDefaultMinUsers = 2;

// Function words, and the fragments that tokenisation leaves of contractions.
constexpr const char* kEnglishStopWords =
    "a about above after again against all also am an and any are aren as at be because been "
    "before "
    "being below between both but by can cannot could couldn d did didn do does doesn doing don "
    "down "
    "during each either few for from further had hadn has hasn have haven having he her here hers "
    "herself him himself his how however i if in into is isn it its itself just ll m may me might "
    "more most much must my myself neither no nor not of off on once only onto or other our ours "
    "ourselves out over own re s same shall she should shouldn so some such t than that the their "
    "theirs them themselves then there these they this those through thus to too under until up "
    "upon us ve very was wasn we were weren what when where whether which while who whom whose why "
    "will with within without would wouldn yet you your yours yourself yourselves";

// Returns `stop_words` as tokens of `vocabulary`: free text is normalised and split like its own.
Dictionary read_stop_words(Strings stop_words, const audience::Vocabulary& vocabulary,
                           const Context& context) {
  if (std::erase(stop_words, "english") > 0) {
    std::istringstream words(kEnglishStopWords);
    for (std::string word; words >> word;) stop_words.push_back(word);
  }
  Dictionary ids = read_ids({Column(stop_words), "`stop_words`", {}}, context).dictionary;
  if (vocabulary.pattern.empty() || ids.size() == 0) return ids;
  return merge_dictionaries(ids, audience::find_words(ids, vocabulary.pattern, context).dictionary);
}

}  // namespace

Index get_min_users(const TokenFilter& filter, const audience::Vocabulary& vocabulary) {
  const bool has_text = !vocabulary.pattern.empty() || vocabulary.tokens.texts.size() > 0;
  return filter.min_users.value_or(has_text ? kDefaultMinUsers : 1);
}

void resolve_stop_words(TokenFilter& filter, const audience::Vocabulary& vocabulary,
                        const Context& context) {
  if (filter.stop_words.empty()) return;
  const Dictionary ids = read_stop_words(std::exchange(filter.stop_words, {}), vocabulary, context);
  for (Index code = 0; code < ids.size(); ++code) filter.stop_words.push_back(ids.format_id(code));
}

audience::Corpus filter_tokens(const audience::Corpus& corpus, const std::vector<Code>& users,
                               const TokenFilter& filter, const Topics* previous_topics,
                               const Context& context) {
  const Index min_users = get_min_users(filter, corpus.vocabulary);
  if (min_users <= 1 && filter.stop_words.empty()) return corpus;
  const Dictionary& tokens = corpus.vocabulary.tokens;
  std::vector<std::int32_t> user_counts(tokens.size());
  Mask is_training_user(corpus.users.size());
  for (const Code user : make_interruptible_range(users)) {
    is_training_user[user] = 1;
    for (const audience::TokenCount entry : corpus.documents[user]) ++user_counts[entry.token];
  }
  for (const std::string& word : filter.stop_words) {
    if (const Code token = tokens.find_code(word); token >= 0) user_counts[token] = -1;
  }
  Mask is_kept(tokens.size());
  bool drops_tokens = false;
  for (Code token = 0; token < tokens.size(); ++token) {
    if (user_counts[token] == 0) continue;
    const bool is_known = previous_topics != nullptr && previous_topics->is_known_token(token);
    is_kept[token] = is_known || user_counts[token] >= min_users ? 1 : 0;
    drops_tokens = drops_tokens || is_kept[token] == 0;
  }
  if (!drops_tokens) return corpus;
  const auto append_tokens = [&](Index user, std::vector<audience::TokenCount>& output, int) {
    if (is_training_user[user] == 0) return;
    std::ranges::copy_if(corpus.documents[user], std::back_inserter(output),
                         [&](audience::TokenCount entry) { return is_kept[entry.token] != 0; });
  };
  return {corpus.users, corpus.vocabulary,
          build_ragged_array<audience::TokenCount>(context, corpus.documents.make_blocks(),
                                                   append_tokens)};
}

}  // namespace adsegment::lda
