// Detects users with far more clicks than their impressions explain.
//
// A user's click count C is modelled as negative binomial: Poisson with mean E times a gamma
// variable, where E is the sum over the user's impressions of the ad's click rate. A user is an
// outlier if P(C >= clicks | C >= 1) is below a threshold. Conditioning on a click makes the
// threshold a share of the clickers. Otherwise one click would be significant at a low click rate.
//
// Users with a niche token are exempt. A token is a niche token if outliers are overrepresented
// among its users, and those outliers click particular ads. Bots click all ads at one rate.
#pragma once

#include <vector>

#include "audience/strata.hpp"

namespace adsegment::audience {

struct OutlierModel {
  double max_p_value = 0;
  // The shape of the gamma variable.
  double shape = 1;
  Dictionary ads;
  Dictionary history_ads;
  // The click rate of each of `ads`, followed by that of each of `history_ads`.
  std::vector<double> click_rates;
  OffsetModel offsets;
  Dictionary niche_tokens = {};
  // The number of outliers among the users to which the model was fitted.
  Index outlier_count = 0;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("max_p_value", self.max_p_value);
    visit("shape", self.shape);
    visit("ads", self.ads);
    visit("history_ads", self.history_ads);
    visit("click_rates", self.click_rates);
    visit("offsets", self.offsets);
    visit("niche_tokens", self.niche_tokens);
  }
};

// Returns an upper bound on P(C >= `clicks` | C >= 1), which is exact if `shape` is 1.
double compute_outlier_p_value(Index clicks, double expected_clicks, double shape);

// Alternates between finding outliers and refitting the click rates and shape without them.
// Then finds the niche tokens.
OutlierModel fit_outlier_model(const PartitionedAudience& audience, double max_p_value,
                               const Context& context);

// Returns one flag per user of `audience`.
Mask find_outliers(const Audience& audience, const OutlierModel& model, const Context& context);

}  // namespace adsegment::audience
