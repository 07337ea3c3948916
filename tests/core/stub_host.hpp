// A test double for the R and Python hosts. Independent of GoogleTest, so the fuzzer can use it.
#pragma once

#include <string>
#include <vector>

#include "adsegment/common/services.hpp"
#include "adsegment/table/table.hpp"
#include "common/format.hpp"

namespace adsegment {

// Records messages in `messages`, and treats every text as words that are already split.
class StubHost : public ProgressObserver, public MessageSink, public Tokenizer {
 public:
  void report_progress(double /*fraction*/) override {}
  void show_message(const std::string& message) override { messages.push_back(message); }
  Column find_words(const Column& texts, const std::string& /*pattern*/) override { return texts; }

  Strings messages;
};

using Numbers = std::vector<double>;

inline Numbers to_numbers(const Column& column) {
  Numbers numbers(column.size());
  for (Index row = 0; row < column.size(); ++row) numbers[row] = column.get_number(row);
  return numbers;
}

}  // namespace adsegment
