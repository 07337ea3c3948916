#pragma once

#include <array>
#include <functional>
#include <vector>

#include "evaluation/detail_sums.hpp"

namespace adsegment::evaluation {

// Every user's segment under each fold's model. Labels run from 0 to k.
struct FoldLabels {
  Index k = 0;
  std::vector<Array<lda::Label>> by_fold;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("k", self.k);
    visit("by_fold", self.by_fold);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_range("k", k, 1, kMaxLabels);
    for (Index fold = 0; fold < std::ssize(by_fold); ++fold)
      validator.check_range("by_fold." + std::to_string(fold), by_fold[fold], 0, k);
  }
};

struct FoldScore {
  SegmentChoices choices;
  // For each ad, the share of held-out impressions that each policy selects.
  Buffer<PolicyValues> mean_weights;
};
// Chooses segments from the training counts of `cells`, and adds each ad's lift sums on `fold` to
// `by_ad`.
FoldScore score_cells(const FoldedEvents& log, const Cells& cells, const SegmentPrior& prior,
                      Index fold, std::vector<PolicyLiftSums>& by_ad, const Context& context);

PolicyLiftSums sum_over_ads(const std::vector<PolicyLiftSums>& by_ad);

// The sums over held-out users that need each user's own weights.
struct UserSums {
  PolicyMoments moments;
  // Zero for a log without details.
  DetailSums details;

  UserSums& operator+=(const UserSums& other);
  // For a log with strata: replaces the lift sums in `total`, and `moments`, with those within
  // strata.
  void apply_strata(PolicyLiftSums& total);
};

// Calls `score_fold(fold)` for each fold in ascending order and accumulates the sums of that fold's
// users. Writes their contributions to `users`.
UserSums accumulate_user_sums(const FoldedEvents& log, const FoldLabels& labels,
                              const std::function<FoldScore(Index)>& score_fold,
                              UserContributions& users, const Context& context);

struct HeldOutResult {
  // Unlike `total`, this ignores strata.
  std::vector<PolicyLiftSums> by_ad;
  PolicyLiftSums total;
  UserSums sums;
  UserContributions users;
};

// Scores the selection of segments. The result has each user's contribution to
// `contribution_policy`.
HeldOutResult score_held_out(const FoldedEvents& log, const FoldLabels& labels,
                             int contribution_policy, const Context& context);

// Scores a selection of individual viewers. `get_choices(model_fold, viewer_fold)` returns one
// choice per ad and viewer in `viewer_fold`, under the model that holds out `model_fold`. The
// result has no `by_ad`.
HeldOutResult score_viewer_choices(const FoldedEvents& log,
                                   const std::function<SegmentChoices(Index, Index)>& get_choices,
                                   int contribution_policy, const Context& context);

}  // namespace adsegment::evaluation
