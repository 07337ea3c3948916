#pragma once

#include <cstdint>
#include <optional>

#include "adsegment/evaluation/options.hpp"

namespace adsegment {

constexpr double kMinReach = 0.001;

// What a plan maximises: clicks per impression, or clicks per unit of cost.
enum class Objective : std::uint8_t { kCtr, kCpc };

inline Strings get_objective_names() { return {"ctr", "cpc"}; }

struct PlanOptions {
  // The share of each ad's impressions to target.
  double reach = kDefaultReach;
  // The number of folds over which the gains are cross-validated.
  Index folds = kDefaultFoldCount;
  // `lda.seed` also assigns users to folds.
  LdaOptions lda = {};
  // Defaults to kCpc if unclicked events have a cost too, and otherwise to kCtr.
  std::optional<Objective> objective = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("reach", self.reach, NumberRange{kMinReach, 1});
    visit("folds", self.folds, kFoldCountRange);
    visit("objective", self.objective, Choices{get_objective_names()});
    visit(self.lda);
  }
};

struct ScoringOptions {
  // The ids of the ads to score. Defaults to all ads of the plan.
  std::optional<Column> ads = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("ads", self.ads);
  }
};

}  // namespace adsegment
