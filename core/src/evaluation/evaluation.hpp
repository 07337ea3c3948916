#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "evaluation/metrics.hpp"
#include "evaluation/segmentation.hpp"

namespace adsegment::evaluation {

struct GainRow {
  std::int32_t k;
  double reach;
  double reach_observed;
  stats::Estimate lift;
  double recall;
  DetailGains details = {};
};

// Returns one row per element of kReachLevels.
std::vector<GainRow> make_gain_rows(Index fold_count, const PolicyLiftSums& total,
                                    const UserSums& user_sums, std::int32_t k);

// The per-ad statistics of a study, summed over ads.
struct AdScores {
  PolicyLiftSums total;
  // Held-out lift is pooled over ads, so the lift entries here only count defined and undefined
  // ads.
  MetricMeans held_out;
  MetricMeans in_sample;
  MetricMeans shuffled;
  // Metrics with all users in a single segment.
  MetricMeans unsegmented;

  AdScores& operator+=(const AdScores& other);
};

MetricMeans compute_held_out_means(const FoldedEvents& log,
                                   const std::vector<PolicyLiftSums>& by_ad,
                                   const Context& context);
MetricMeans score_unsegmented(const FoldedEvents& log, const Context& context);

// The label statistics of a study. The counts are additive over user partitions.
struct LabelCounts {
  // Number of users with events, by out-of-fold label.
  partition::ElementwiseSum<Index> segment_sizes;
  // Number of users, with or without events, by fold and label.
  partition::ElementwiseSum<partition::ElementwiseSum<Index>> by_fold;
  // Copies of the Segmentation members of the same names.
  std::vector<Array<lda::Label>> shared_labels;
  Array<FoldFit> fits;

  LabelCounts& operator+=(const LabelCounts& other);

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("members", self.segment_sizes);
    visit("by_fold", self.by_fold);
    visit("shared_labels", self.shared_labels);
    visit("fits", self.fits);
  }
};

LabelCounts count_labels(const audience::Events& events, const Segmentation& segmentation,
                         FoldOptions fold_options, const Context& context);

// A study's results for one k: a pure function of the events and the segmentation.
struct Evaluation {
  std::int32_t k = 0;
  std::vector<GainRow> gains;
  std::array<stats::Estimate, kRuleCount> held_out_lift;
  AdScores ads;
  Array<FoldFit> fits;
  std::vector<std::int32_t> used_segment_counts;
  // Each user's influence on the lift at the primary reach.
  partition::Partitioned<Array<float>> influence;
  double variance_inflation = 0;

  const stats::Estimate& get_primary_lift() const { return gains[kPrimaryReachIndex].lift; }
};

Evaluation evaluate_segmentation(const FoldedEvents& log, const Segmentation& segmentation,
                                 std::uint64_t seed, const Context& context);

Evaluation finish_evaluation(const AdScores& ads, const UserSums& user_sums,
                             const LabelCounts& labels,
                             partition::Partitioned<Array<float>> influence);

// Returns the index of the smallest k within one paired standard error of the highest primary
// lift. `evaluations` must be in ascending order of k.
Index find_best_evaluation(const std::vector<Evaluation>& evaluations, const Context& context);

// Returns the counts of `ad` in `fold`, or in all folds if `fold` is kNoFold.
Counts get_ad_counts(const FoldedEvents& log, Index ad, Index fold = kNoFold);

// Returns one rule's metrics for one ad. Lift is the bias-corrected estimate from `sums`.
Metrics compute_held_out_metrics(const LiftSums& sums, const Counts& ad);

}  // namespace adsegment::evaluation
