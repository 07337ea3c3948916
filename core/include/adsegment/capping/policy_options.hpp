#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "adsegment/capping/replay_options.hpp"

namespace adsegment {

enum class CapMethod : std::uint8_t {
  kNone,
  kMean,
  kStatic,
  kRegression,
  kTwoStage,
  kProfit,
  kCampaign
};

inline Strings get_cap_method_names() {
  return {"none", "mean", "static", "regression", "two_stage", "profit", "campaign"};
}
inline Strings get_classifier_names() {
  return {"naive_bayes", "random_forest", "bagging", "nearest_neighbour", "svm"};
}
inline Strings get_regressor_names() {
  return {"model_tree",     "linear", "boosted_stumps", "bagged_trees", "nearest_neighbour",
          "neural_network", "svm"};
}

constexpr Index kDefaultMinCap = 1;
constexpr NameList kFeatureList{50};

// The domain of a learner option: one of `names`, or "own:" followed by the caller's own key.
struct LearnerNames {
  Strings names;
};

// Unset, the number of features to select by rank_features(), or the names of the features.
using RegressorFeatures = std::variant<std::monostate, Index, Strings>;

// kRegression and kTwoStage require a Learners service.
struct CapMethodOptions {
  // kProfit maximises the expected profit of each feature combination. docs/caps.md defines each
  // method.
  CapMethod method = CapMethod::kProfit;
  // For kTwoStage only.
  std::optional<std::string> classifier = {};
  // For kRegression and kTwoStage only. The regressor's features default to the policy's features.
  std::optional<std::string> regressor = {};
  RegressorFeatures regressor_features = {};

  static CapMethodOptions get_fallbacks() {
    return {.classifier = get_classifier_names().front(),
            .regressor = get_regressor_names().front()};
  }

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("method", self.method, Choices{get_cap_method_names()});
    visit("classifier", self.classifier, LearnerNames{get_classifier_names()});
    visit("regressor", self.regressor, LearnerNames{get_regressor_names()});
    visit("regressor_features", self.regressor_features, kFeatureList);
  }
};

struct LearnerOptions {
  // The number of folds over which a learner is cross-validated. A value below 2 disables
  // cross-validation.
  Index folds = 10;
  // The maximum size of a learner's training sample.
  Index max_examples = 20'000;
  std::uint64_t seed = kDefaultSeed;

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("folds", self.folds, IntegerRange{0, kMaxFolds});
    visit("max_examples", self.max_examples, IntegerRange{40, kMaxRows});
    visit("seed", self.seed, kSeedRange);
  }
};

// The options that are common to all cap methods.
struct CapFitOptions {
  // The features that caps depend on. `input.segments` adds "campaign" and "segment", unless
  // `features` contains "segment".
  Strings features = {"campaign", "clicked_before"};
  // Required by kStatic, kCampaign, kProfit and compare_caps().
  PriceOptions prices = {};
  // Only impressions before this time are used for fitting.
  std::optional<TimePoint> split = {};
  CountingOptions counting = {};
  // 0 allows a policy to exclude unprofitable users.
  Index min_cap = kDefaultMinCap;
  LearnerOptions learners = {};
  CapInputOptions input = {};
  CampaignStart campaign_start = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("features", self.features, kFeatureList);
    visit(self.prices);
    visit("split", self.split);
    visit(self.counting);
    visit("min_cap", self.min_cap, IntegerRange{0, kMaxCount});
    visit(self.learners);
    visit(self.input);
    visit("campaign_start", self.campaign_start);
  }
};

// One row of compare_caps().
struct LabelledCapMethod {
  std::string label;
  CapMethodOptions options = {};
  // Replaces CapFitOptions::features, including the features that `input.segments` adds.
  std::optional<Strings> features = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit(self.options);
    visit("features", self.features, kFeatureList);
  }
};

// Returns `method` with default options, labelled with its name.
inline LabelledCapMethod label_method(CapMethod method) {
  return {get_cap_method_names().at(static_cast<int>(method)), {method}};
}

struct CapComparisonOptions {
  // At least one method. The labels must be distinct.
  std::vector<LabelledCapMethod> methods = {
      label_method(CapMethod::kNone), label_method(CapMethod::kMean),
      label_method(CapMethod::kStatic), label_method(CapMethod::kCampaign),
      label_method(CapMethod::kProfit)};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("methods", self.methods);
  }
};

struct CapExampleOptions {
  // Only impressions before this time are used.
  std::optional<TimePoint> split = {};
  // Examples describe the log as it was served, and every click starts a new one. So
  // `reset_on_click`, `min_gap` and `other_caps` are ignored.
  CountingOptions counting = {};
  CapInputOptions input = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("split", self.split);
    CountingOptions::visit_window_options(self.counting, visit);
    visit(self.input);
  }
};

enum class RankingTarget : std::uint8_t { kClicked, kViews };

struct FeatureRankingOptions {
  // The running time is quadratic in the example count.
  static constexpr Index kMaxExamples = 100'000;

  // The columns to rank. Defaults to every column except "user" and the outcomes.
  std::optional<Strings> features = {};
  // kClicked uses ReliefF. kViews uses RReliefF, on the rows with a click.
  RankingTarget target = RankingTarget::kClicked;
  // The nearest-neighbour count. Defaults to a tenth of the smaller class and at least 10, or to
  // all rows if most rows have exact duplicates.
  std::optional<Index> neighbours = {};
  // Larger inputs are subsampled to this many rows, equally from both classes for kClicked.
  Index max_examples = 5'000;
  std::uint64_t seed = kDefaultSeed;

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("features", self.features, NameList{});
    visit("target", self.target, Choices{{"clicked", "views"}});
    visit("neighbours", self.neighbours, IntegerRange{1, kMaxExamples});
    visit("max_examples", self.max_examples, IntegerRange{4, kMaxExamples});
    visit("seed", self.seed, kSeedRange);
  }
};

}  // namespace adsegment
