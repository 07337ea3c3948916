// The model of a policy that was saved in format version 1. Such a policy must keep its caps,
// including those for combinations of levels that have no rule.
#pragma once

#include "capping/model/rate_model.hpp"

namespace adsegment::capping {

struct V1ProfitModel {
  // A profile's mean price is `mean` times one multiplier for each of the profile's levels.
  struct PriceModel {
    double mean = 0;
    std::vector<Array<double>> multipliers;

    double predict_price(const Factors& factors, Index profile) const;

    template <class Self, class Visit>
    static void visit_fields(Self& self, Visit& visit) {
      visit("mean", self.mean);
      visit("multipliers", self.multipliers);
    }
  };

  RateModel click_model;
  PriceModel cost_model;
  PriceModel value_model;
  // For each cap bin, the views served in addition to those of the previous cap bin, by exposure
  // bin under that cap.
  RaggedArray<double> marginal_views;

  // Returns the most profitable cap of at least `min_cap` for `profile`, or kNoCap if profit is
  // still increasing at the highest cap that the data cover.
  double find_optimal_cap(const Factors& factors, Index profile, Index min_cap) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("clicks", self.click_model);
    visit("cost", self.cost_model);
    visit("value", self.value_model);
    visit("reach", self.marginal_views);
  }

  // Checks the dimensions against the `factors` of a policy that uses this model.
  void validate_shape(const Validator& validator, const Factors& factors) const;
};

}  // namespace adsegment::capping
