// The expected profit that each step up in the cap adds, by profile.
#pragma once

#include <vector>

#include "capping/model/profile_sums.hpp"
#include "capping/model/rate_model.hpp"

namespace adsegment::capping {

struct CapRange {
  Index min_cap;
  // Ignored if it is below `min_cap`.
  Index max_cap;
};

struct MarginModel {
  // Clicks per click offset, and cost per cost offset, by bin. The value of a click has one bin.
  RateModel click_model;
  RateModel cost_model;
  RateModel value_model;
  // By bin, the offsets that the bin's cap adds for an average pair.
  Array<double> added_click_offsets;
  Array<double> added_cost_offsets;

  // Returns the most profitable cap in `range` for `profile`, which needs no training data of its
  // own. `factors` must include the interactions.
  double find_optimal_cap(const Factors& factors, Index profile, CapRange range) const;
  // Checks the dimensions against the `factors` of a policy that uses this model.
  void validate_shape(const Validator& validator, const Factors& factors) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("clicks", self.click_model);
    visit("cost", self.cost_model);
    visit("value", self.value_model);
    visit("added_click_offsets", self.added_click_offsets);
    visit("added_cost_offsets", self.added_cost_offsets);
  }
};

struct MarginFit {
  MarginModel model;
  // For each profile of the training table. They also use the profile's own delivery and costs.
  std::vector<double> caps;
};

// `table` must not be empty. `factors` has its profiles, with the interactions, and `ranges` has
// one element per profile. If `lacks_first_exposures`, the log began after its campaigns did, so
// that lower lifetime counts are underrepresented.
MarginFit fit_margin_model(const ProfileTable& table, const Factors& factors,
                           const std::vector<CapRange>& ranges, bool lacks_first_exposures,
                           const Context& context);

}  // namespace adsegment::capping
