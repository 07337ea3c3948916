// The held-out lift estimator and its variance.
//
// Estimator. In one ad and fold, held-out user i has n_i of the N impressions (share s_i = n_i /
// N), c_i of the C clicks, click rate p_i, and a policy weight w_i in [0, 1] fitted on other folds.
// The observed and expected selected clicks are O = sum(w_i c_i) and E = m C, with m = sum(w_i
// s_i). C includes each user's own clicks, so if (w_i, p_i) are i.i.d. given the n_i, O - E has
// expectation (1 - S) N Cov(w, p), with S = sum(s_i^2). Hence D = (O - E) / (1 - S) is unbiased for
// the incremental clicks N Cov(w, p), and O - D for the baseline clicks N mean(w) mean(p). Summed
// over ads and folds with at least two users, the lift is L = sum(D) / B, with B = sum(O - D).
//
// Variance. Users are the independent unit. Summed over ads, a user contributes o = w c to O and
// d = (w - m) (c - s C) / ((1 - S) sqrt(1 - s)) to D. The square root corrects for leverage: the
// residual c - s C has 1 - s times the Poisson variance of c. By the delta method, the user's
// influence on L is ((1 + L) d - L o) / B, and the naive variance V is the sum of its squares.
// Folds train on each other, so V is multiplied by a factor from 1 to 2.
#pragma once

#include "stats/mean.hpp"

namespace adsegment::evaluation {

// One policy's sums over held-out users, for one or more ads.
struct LiftSums {
  // Selected impressions and clicks, weighted by w.
  double impressions = 0;
  double clicks = 0;
  // The sums of D and of O - D, over ads and folds with at least two users.
  double incremental_clicks = 0;
  double baseline_clicks = 0;

  LiftSums& operator+=(const LiftSums& other);
  double compute_lift() const {
    return baseline_clicks > 0 ? incremental_clicks / baseline_clicks : kMissing;
  }
};

// Sums over users of d^2, d o and o^2, from which V follows for any L.
struct UserMoments {
  double sum_dd = 0;
  double sum_do = 0;
  double sum_oo = 0;
  // Sums of (w - w')^2 and (w - m)^2, weighted by expected clicks, over the users of
  // kComparisonFold. w' is the weight under the previous fold's choices.
  double disagreement = 0;
  double weight_variation = 0;

  UserMoments& operator+=(const UserMoments& other);
};

// Returns the factor in [1, 2] that corrects V for dependence between folds: 2 if the choices are
// noise, and near 1 if they do not depend on which users are held out.
double compute_variance_inflation(const LiftSums& sums, const UserMoments& moments,
                                  Index fold_count);

// The same for any `estimate` that is 0 without signal and has the naive `variance`.
double compute_variance_inflation(double estimate, double variance, const UserMoments& moments,
                                  Index fold_count);

// Returns L with a 95% score interval, or missing values if B is not positive.
stats::Estimate estimate_lift(const LiftSums& sums, const UserMoments& moments, Index fold_count);

}  // namespace adsegment::evaluation
