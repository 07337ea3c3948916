// An amount per unit of offset, by profile and bin: a Poisson model in which each level of each
// factor has an intercept and a slope in the log of the bin's count. Empirical Bayes shrinks the
// effects toward zero, so that rare levels stay near the mean and noise is suppressed.
#pragma once

#include <vector>

#include "capping/model/profiles.hpp"

namespace adsegment::capping {

// For example, `amount` clicks in `offset` impressions. The variance of `amount` equals its mean.
struct RateCell {
  double offset = 0;
  double amount = 0;

  RateCell& operator+=(const RateCell& other) {
    return *this = {offset + other.offset, amount + other.amount};
  }
};

// For each profile, one cell per bin up to the last non-empty bin.
using RateCells = RaggedArray<RateCell>;

struct RateModel {
  struct Effects {
    Array<double> intercepts;
    Array<double> slopes;

    template <class Self, class Visit>
    static void visit_fields(Self& self, Visit& visit) {
      visit("shifts", self.intercepts);
      visit("slopes", self.slopes);
    }
  };

  // The log rate, excluding `effects`, in each bin that the training data cover.
  Array<double> base_log_rates;
  std::vector<Effects> effects;

  Index get_bin_count() const { return base_log_rates.size(); }
  // Returns the rate of `profile` in each bin.
  std::vector<double> predict_rates(const Factors& factors, Index profile) const;
  // Checks the dimensions against the `factors` of a policy that uses this model.
  void validate_shape(const Validator& validator, const Factors& factors) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("base", self.base_log_rates);
    visit("effects", self.effects);
  }
};

// `cells` must not be empty. If its total amount is 0, every rate is negligible.
RateModel fit_rate_model(const RateCells& cells, const Factors& factors, const Context& context);

}  // namespace adsegment::capping
