// Predicts the distribution of an ad's impressions over segments.
//
// Most of an ad's cells differ from the segment's overall share only by sampling noise, but
// targeting makes a few much larger. A single prior for both would overshoot the target reach, so
// outlier cells keep their observed share and only the remaining cells are shrunk.
#pragma once

#include <vector>

#include "evaluation/cells.hpp"

namespace adsegment::evaluation {

struct SharePrior {
  // Each segment's share of all impressions.
  std::vector<double> impression_shares;
  // Strength of the Dirichlet prior, in effective users: (sum of impressions)^2 / sum of their
  // squares.
  double strength = 0;

  double sum_squared_shares() const;

  // Writes the predicted share of each of `cells` to `shares`. Returns the factor by which to
  // multiply the overall share of a segment that has no cell.
  double predict(std::span<const Cell> cells, const AdTotals& ad,
                 std::vector<double>& shares) const;
};

// The probability that two of an ad's users are in the same segment, in excess of chance, and the
// maximum possible excess. Both are weighted by the effective user count.
struct ShareOverdispersion {
  double excess = 0;
  double max_excess = 0;

  ShareOverdispersion& operator+=(const ShareOverdispersion& other);
  // Returns the method-of-moments estimate of the Dirichlet prior's strength.
  double estimate_strength() const;
};

// Returns one ad's contribution. `squared_share_sum` must equal `prior.sum_squared_shares()`.
ShareOverdispersion compute_share_overdispersion(const SharePrior& prior, double squared_share_sum,
                                                 std::span<const Cell> cells, const AdTotals& ad);

}  // namespace adsegment::evaluation
