// Maps a new user's score to a reach interval independently of other new users.
//
// An ad's score distribution is that of its training viewers, weighted by impressions, under a
// Dirichlet process prior centred on the distribution over all ads. Without the prior, the
// threshold of an ad with few viewers would be mostly noise.
#pragma once

#include <span>
#include <vector>

#include "evaluation/ranking.hpp"

namespace adsegment::targeting {

class ScoreDistribution {
 public:
  struct WeightedScore {
    double score;
    double impressions;
  };

  ScoreDistribution() = default;
  explicit ScoreDistribution(std::vector<WeightedScore> scores);

  // Returns the share of the impressions whose score exceeds `score`, or 0 if there are none.
  double compute_share_above(double score) const;

 private:
  // Sorted by descending score, with `impressions` replaced by its inclusive prefix sum.
  std::vector<WeightedScore> scores_;
};

// The scores of one method under one fold's model, and their prior.
class ViewerScores {
 public:
  // `scores` is parallel to `log.viewers.items`, and comparable across ads. Both must outlive this
  // object. Scores within `tie_tolerance` of each other are tied, and are selected in equal parts.
  ViewerScores(const evaluation::FoldedEvents& log, Index held_out_fold,
               std::span<const float> scores, double tie_tolerance);

 private:
  friend class AdScoreDistribution;

  // Calls `visit(index)` for every `stride`-th training viewer of `ad`.
  template <class Visit>
  void for_each_training_viewer(Index ad, Index stride, const Visit& visit) const;
  double estimate_prior_strength() const;

  const evaluation::FoldedEvents* log_;
  Index held_out_fold_;
  std::span<const float> scores_;
  double tie_tolerance_;
  ScoreDistribution prior_;
  // In effective viewers.
  double prior_strength_ = 1;
};

class AdScoreDistribution {
 public:
  // `scores` must outlive this object.
  AdScoreDistribution(const ViewerScores& scores, Index ad);

  evaluation::ReachInterval compute_reach_interval(double score) const;
  // Returns the lowest score above which at most a share `reach` of the impressions lies.
  double find_threshold(double reach) const;

 private:
  double compute_share_above(double score) const;

  const ViewerScores* scores_;
  ScoreDistribution viewers_;
  double prior_weight_ = 1;
};

}  // namespace adsegment::targeting
