#include "audience/words.hpp"

#include <string>
#include <vector>

#include "inputs.hpp"

namespace adsegment::audience {
namespace {

// Splits on the character `pattern[0]`, and records its input.
struct SeparatorTokenizer : Tokenizer {
  Column find_words(const Column& texts, const std::string& pattern) override {
    Strings words = to_strings(texts);
    for (std::string& text : words) {
      received_texts.insert(text);
      std::replace(text.begin(), text.end(), pattern[0], ' ');
    }
    return words;
  }

  std::multiset<std::string> received_texts;
};

class WordsTest : public testing::Test {
 protected:
  // Returns the words of each of `texts`, in the dictionary order of `texts`.
  std::vector<Strings> tokenize_texts(const Strings& texts) {
    const TokenizedTexts result =
        find_words(make_dictionary(texts), "/", Context(2, make_services(tokenizer)));
    std::vector<Strings> words(result.by_text.size());
    for (Index text = 0; text < result.by_text.size(); ++text) {
      for (const Code word : result.by_text[text])
        words[text].push_back(result.dictionary.format_id(word));
    }
    return words;
  }

  SeparatorTokenizer tokenizer;
};

TEST_F(WordsTest, PreservesOrderAndRepetitionsWithinText) {
  EXPECT_EQ(tokenize_texts({"42", "/", "red/car  red\tbus"}),
            (std::vector<Strings>{Strings{"42"}, Strings{}, Strings{"red", "car", "red", "bus"}}));
}

TEST_F(WordsTest, PassesEachDistinctSubstringToTokenizerOnce) {
  tokenize_texts({"a/b c", "c a/b", "c c d"});
  EXPECT_EQ(tokenizer.received_texts, (std::multiset<std::string>{"a/b", "c", "d"}));
}

}  // namespace
}  // namespace adsegment::audience
