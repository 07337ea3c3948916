#include "audience/words.hpp"

#include <string_view>

#include "common/key_indexer.hpp"

namespace adsegment::audience {
namespace {

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

struct SplitTexts {
  Texts distinct;
  RaggedArray<Code> by_text;
};

SplitTexts split_on_whitespace(const Texts& texts, const Context& context) {
  KeyIndexer<std::string_view> indexer;
  Buffer<Index> starts{0};
  Buffer<Code> codes;
  std::vector<std::string_view> substrings;
  for (const Block block : texts.make_blocks()) {
    substrings.clear();
    for (Index i = block.begin; i < block.end; ++i) {
      const std::string_view text = texts[i];
      for (std::size_t begin = 0, end = 0; begin < text.size(); begin = ++end) {
        while (end < text.size() && !is_space(text[end])) ++end;
        if (end > begin) substrings.push_back(text.substr(begin, end - begin));
      }
      starts.push_back(std::ssize(codes) + std::ssize(substrings));
    }
    const Index offset = std::ssize(codes);
    codes.resize(starts.back());
    indexer.index_keys(
        0, std::ssize(substrings), [&](Index i) { return substrings[i]; }, codes.data() + offset);
    context.poll();
  }
  return {to_texts(indexer.get_keys()), {std::move(starts), std::move(codes)}};
}

// The host's regex libraries are not interruptible, so `runs` is passed one block at a time.
Texts tokenize_on_host(const Texts& runs, const std::string& pattern, const Context& context) {
  TextsBuilder words;
  for (const Block block : runs.make_blocks()) {
    TextsBuilder block_texts;
    for (Index i = block.begin; i < block.end; ++i) block_texts.add(runs[i]);
    const Column matches = context.get_tokenizer().find_words(block_texts.build(), pattern);
    for (Index row = 0; row < matches.size(); ++row) words.add(matches.get_text(row));
    context.poll();
  }
  return words.build();
}

}  // namespace

std::string get_default_word_pattern() {
  const std::string unspaced_script =
      R"([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u30fc\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer})"
      R"(\p{sc=Myanmar}])";
  const std::string unspaced_letter = R"((?:(?=\p{L}))" + unspaced_script + R"(\p{M}*+))";
  const std::string spaced_character = R"((?:(?!)" + unspaced_letter + R"()[\p{L}\p{N}]\p{M}*+))";
  // A match captures its word in a lookahead, then consumes a whole run or one unspaced letter. The
  // last letter of an unspaced run is consumed with its predecessor, so it forms no unigram.
  return "(?=(" + spaced_character + "++|" + unspaced_letter + "{1,2}))(?:" + spaced_character +
         "++|" + unspaced_letter + "{1,2}+(?!" + unspaced_letter + ")|" + unspaced_letter + ")";
}

TokenizedTexts find_words(const Dictionary& texts, const std::string& pattern,
                          const Context& context) {
  Dictionary text_ids = texts;
  text_ids.type = "text";
  const SplitTexts runs =
      split_on_whitespace(std::get<Texts>(text_ids.to_column().values), context);
  const SplitTexts words =
      split_on_whitespace(tokenize_on_host(runs.distinct, pattern, context), context);
  const Ids ids = read_ids({words.distinct, "text", {}}, context);
  const auto append_words = [&](Index text, std::vector<Code>& output, int /*worker*/) {
    for (const Code run : runs.by_text[text]) {
      for (const Code word : words.by_text[run]) output.push_back(ids.codes[word]);
    }
  };
  return {ids.dictionary,
          build_ragged_array<Code>(context, runs.by_text.make_blocks(), append_words)};
}

}  // namespace adsegment::audience
