#pragma once

#include <vector>

#include "evaluation/shares.hpp"
#include "partition/partitioned.hpp"
#include "stats/gamma_poisson.hpp"

namespace adsegment::evaluation {

struct SegmentTotal {
  Counts counts;
  // Clicks predicted by each ad's overall CTR.
  double expected_clicks = 0;

  SegmentTotal& operator+=(const SegmentTotal& other) {
    counts += other.counts;
    expected_clicks += other.expected_clicks;
    return *this;
  }
};
using SegmentTotals = partition::ElementwiseSum<SegmentTotal>;

// Dispersion of the cells around their segments' overall shares and click ratios.
struct Dispersion {
  ShareOverdispersion share_overdispersion;
  stats::GammaPoisson clicks;

  Dispersion& operator+=(const Dispersion& other) {
    share_overdispersion += other.share_overdispersion;
    clicks += other.clicks;
    return *this;
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("likeness", self.share_overdispersion);
    visit("clicks", self.clicks);
  }
};

// Empirical Bayes prior for each segment, fitted to the training counts of all ads.
struct SegmentPrior {
  // Observed over expected clicks for each segment, shrunk toward 1.
  std::vector<double> ratios;
  // Strength of the gamma prior on a cell's ratio, in clicks.
  double click_strength = 0;
  SharePrior shares;

  // Returns the posterior mean CTR of `cell` divided by `ad.ctr`.
  double compute_posterior_ratio(const Cell& cell, const AdTotals& ad) const {
    const double ratio = ratios[cell.segment];
    return ratio * ((click_strength + static_cast<double>(cell.training.clicks)) /
                    (click_strength + ratio * ad.compute_expected_clicks(cell)));
  }

  // Sets `click_strength` and `shares.strength` from `dispersion`.
  void fit_strengths(const Dispersion& dispersion);

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("ratios", self.ratios);
    visit("click_strength", self.click_strength);
    visit("shares.impressions", self.shares.impression_shares);
    visit("shares.strength", self.shares.strength);
  }
};

// The steps of fit_prior(), for partitioned callers. Fitting takes two reductions over all ads:
// sum_segment_totals(), then measure_dispersion() on the result of make_prior().
SegmentTotals sum_segment_totals(const Cells& cells, const Blocks& blocks, Index k,
                                 const Context& context);
SegmentPrior make_prior(const SegmentTotals& totals);
Dispersion measure_dispersion(const Cells& cells, const Blocks& blocks, const SegmentPrior& prior,
                              const Context& context);

// Fits the prior in one call. `cells` must include all ads.
SegmentPrior fit_prior(const Cells& cells, const Blocks& blocks, Index k, const Context& context);

}  // namespace adsegment::evaluation
