// Sentences about a result. A printout shows all of them in order, and a report selects them by
// subject, so neither depends on their wording or position.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/format.hpp"

namespace adsegment::inline common {

enum class Subject : std::uint8_t {
  kAdvice,
  kEvidence,
  kOverview,
  // A reason why an estimate may be biased.
  kBias,
  kRemoval,
  kDetail,
  kDefaultRule,
};

inline Strings get_subject_names() {
  return {"advice", "evidence", "overview", "bias", "removal", "detail", "default_rule"};
}

struct Statement {
  Subject subject;
  std::string text;
};
using Statements = std::vector<Statement>;

inline Strings to_lines(const Statements& statements) {
  Strings lines;
  for (const Statement& statement : statements) lines.push_back(statement.text);
  return lines;
}

}  // namespace adsegment::inline common
