// How an impression's click rate, or its cost, changes when a cap changes the pair's history. The
// log rate is linear in the terms of response_terms.hpp, and each campaign has its own shrunken
// slope in log exposure.
#pragma once

#include <vector>

#include "capping/response/stratum_sums.hpp"

namespace adsegment::capping {

// A derivative with respect to a model's errors: those of the first kCapTermCount coefficients,
// then that of the campaign's own slope, in units of its standard error.
using Sensitivity = std::array<double, kCapTermCount + 1>;

struct ResponseModel {
  struct CampaignEffect {
    double slope = 0;
    double standard_error = 0;
  };

  // False for a model under which every impression has the same rate.
  bool is_fitted = false;
  bool is_within_pairs = true;
  Terms coefficients{};
  TermMatrix covariance{};
  // The inverse of the penalised information matrix.
  TermMatrix inverse_information{};
  CalendarRange range;
  // Indexed by the codes of LogSummary::campaigns.
  std::vector<CampaignEffect> campaigns;

  Terms get_coefficients(Code campaign) const {
    Terms campaign_coefficients = coefficients;
    if (is_fitted) campaign_coefficients[0] += campaigns[campaign].slope;
    return campaign_coefficients;
  }
  // Returns the first-order effect of a sampled pair's clicks on the coefficients.
  Sensitivity compute_click_influence(const PairHistory& history) const;
  // Returns the variance that the model's error adds to a sum with the derivative `sensitivity`.
  // The errors of campaign slopes average out over campaigns, so they count only if
  // `is_single_campaign`.
  double compute_variance(const Sensitivity& sensitivity, bool is_single_campaign) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("is_fitted", self.is_fitted);
    visit("is_within_pairs", self.is_within_pairs);
    visit("coefficients", self.coefficients);
    visit("covariance", self.covariance);
    visit("inverse_information", self.inverse_information);
    visit("range", self.range);
    visit("campaigns", self.campaigns);
  }
};

// Fits by penalised conditional likelihood. If `is_within_pairs`, each pair is a stratum, so that
// differences between pairs are not mistaken for fatigue. Otherwise each campaign is a stratum.
ResponseModel fit_response_model(const ResponseSample& sample, Response response,
                                 bool is_within_pairs, const LogSummary& summary,
                                 const Context& context);

}  // namespace adsegment::capping
