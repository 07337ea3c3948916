#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "adsegment/lda/options.hpp"
#include "adsegment/table/options.hpp"

namespace adsegment {

constexpr Index kDefaultFoldCount = 5;
constexpr IntegerRange kFoldCountRange{2, kMaxFolds};
constexpr IntegerRange kLabelCountRange{2, kMaxLabels};
constexpr double kDefaultReach = 0.2;

struct CrossValidationOptions {
  // The segment counts to compare, in any order.
  std::vector<Index> k = {10, 40, 160};
  // The number of folds of users.
  Index folds = kDefaultFoldCount;
  // Whether to align segments across folds before pooling in-sample metrics.
  bool match_topics = true;
  // A directory that stores each completed k. A later call with the same data and options computes
  // only the missing values of k.
  std::optional<std::string> checkpoint = {};
  // `lda.seed` also assigns users to folds.
  LdaOptions lda = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("k", self.k, kTopicCountRange);
    visit("folds", self.folds, kFoldCountRange);
    visit("match_topics", self.match_topics);
    visit("checkpoint", self.checkpoint, NonEmptyText{});
    visit(self.lda);
  }
};

struct SegmentEvaluationOptions {
  // The number of folds of users, and the seed that assigns users to folds.
  Index folds = kDefaultFoldCount;
  std::uint64_t seed = kDefaultSeed;
  InputOptions input = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("folds", self.folds, kFoldCountRange);
    visit("seed", self.seed, kSeedRange);
    visit(self.input);
  }
};

enum class SelectBy : std::uint8_t { kPrecision, kRecall, kF };
enum class Constraint : std::uint8_t { kNone, kUsers, kRecall, kRecallSd };
enum class EstimateKind : std::uint8_t { kHeldOut, kInSample };

inline Strings get_select_by_names() { return {"precision", "recall", "f"}; }
inline Strings get_constraint_names() { return {"none", "users", "recall", "recall_sd"}; }
inline Strings get_estimate_kind_names() { return {"held_out", "in_sample"}; }

struct StudyAdOptions {
  // One of the study's segment counts. Defaults to the study's best k.
  std::optional<Index> k = {};
  // The metric that an ad's best segment maximises, and the constraint on that segment.
  SelectBy select_by = SelectBy::kPrecision;
  Constraint constraint = Constraint::kRecall;
  // kInSample selects and evaluates on the same clicks, and adds the metrics of shuffled labels.
  EstimateKind estimate = EstimateKind::kHeldOut;
  // The reach at which the column "gain" is computed. Must be a reach in the study's gains.
  double reach = kDefaultReach;
  // Restricts a held-out estimate to one fold, numbered from 1.
  std::optional<Index> fold = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("k", self.k, kLabelCountRange);
    visit("select_by", self.select_by, Choices{get_select_by_names()});
    visit("constraint", self.constraint, Choices{get_constraint_names()});
    visit("estimate", self.estimate, Choices{get_estimate_kind_names()});
    visit("reach", self.reach, NumberRange{0, 1});
    visit("fold", self.fold, IntegerRange{1, kMaxFolds});
  }
};

struct StudyUserOptions {
  // One of the study's segment counts. Defaults to the study's best k.
  std::optional<Index> k = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("k", self.k, kLabelCountRange);
  }
};

}  // namespace adsegment
