#pragma once

#include <vector>

#include "stats/count_histogram.hpp"

namespace adsegment::stats {

// A model of Poisson counts, each with mean `expected` times a gamma variable with mean 1.
class GammaPoisson {
 public:
  GammaPoisson();
  void add(Index count, double expected);
  GammaPoisson& operator+=(const GammaPoisson& other);

  // Returns the maximum marginal likelihood estimate of the gamma shape s. An observation's
  // posterior mean ratio is (s + count) / (s + expected).
  double estimate_shape() const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("bins", self.bins_);
    visit("singles", self.unbinned_);
    visit("counts", self.counts_);
  }

 private:
  // Sums over observations with nearly equal `expected` values.
  struct Bin {
    double observation_count = 0;
    double expected = 0;
    double count = 0;
  };
  std::vector<Bin> bins_;
  std::vector<Bin> unbinned_;
  CountHistogram counts_;
};

}  // namespace adsegment::stats
