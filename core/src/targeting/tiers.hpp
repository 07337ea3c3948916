// Tiers split each segment at the quartiles of a score that does not depend on the ad. A list is
// one tier of one segment, so the same lists serve every ad.
#pragma once

#include <span>
#include <vector>

#include "evaluation/folds.hpp"
#include "targeting/features.hpp"

namespace adsegment::targeting {

constexpr Index kTierCount = 4;

// Tiers are indexed from 0, which has the highest scores.
constexpr Index get_list_index(Index segment, Index tier) { return segment * kTierCount + tier; }

struct TierModel {
  // Indexed by feature. Empty in a plan of format version 1.
  Array<float> weights;
  // For each segment from 0, kTierCount - 1 descending scores. A user's tier is the number of them
  // that exceed the user's score.
  Array<float> thresholds;

  float compute_score(std::span<const Term> terms) const {
    return static_cast<float>(compute_linear_score(terms, weights));
  }
  Index find_tier(Index segment, float score) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("weights", self.weights);
    visit("thresholds", self.thresholds);
  }
};

struct TierFit {
  TierModel model;
  // Each user's list.
  Array<lda::Label> lists;
  // By list: the mean exponential score of its training users, up to a common factor.
  std::vector<double> predicted_rates;
};

// Sets the thresholds from the users who have events and are not in `held_out_fold`.
TierFit fit_tiers(const evaluation::FoldedEvents& log, Index held_out_fold, Index k,
                  const UserFeatures& users, Array<float> weights, const Context& context);

}  // namespace adsegment::targeting
