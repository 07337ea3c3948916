// An option struct holds each default as a member initialiser, and lists each option's name and
// domain once, for validation, for the bindings' parser and for the parameter listing:
//
//   template <class Self, class Visit>
//   static void visit_options(Self& self, Visit& visit) {
//     visit("folds", self.folds, IntegerRange{2, 100});
//     visit("match_topics", self.match_topics);  // Every value of the type is valid.
//     visit(self.lda);                           // A nested option struct.
//   }
//
// An option is a std::optional if omitting the option differs from passing any value. If unset
// options usually take fixed values, a static get_fallbacks() returns those values for the listing.
#pragma once

#include <cstdint>

#include "adsegment/common/limits.hpp"
#include "adsegment/common/strings.hpp"

namespace adsegment::inline common {

template <class T>
concept HasOptions = requires(T& options, int& visitor) { T::visit_options(options, visitor); };

// Both ranges include their bounds.
struct IntegerRange {
  Index min = 0;
  Index max = 0;
};
struct NumberRange {
  double min = 0;
  double max = 0;
};

// The names of an enumeration's values, in enumerator order.
struct Choices {
  Strings names;
};

// A string that is not empty and contains no NUL.
struct NonEmptyText {};

// A list of at most `max_count` distinct names.
struct NameList {
  Index max_count = kMaxCount;
};

constexpr std::uint64_t kDefaultSeed = 1;
constexpr IntegerRange kSeedRange{0, kMaxExactDouble};

}  // namespace adsegment::inline common
