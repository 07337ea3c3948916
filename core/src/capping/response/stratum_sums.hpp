// The Poisson likelihood of a stratum's clicks or costs, conditional on the stratum's total.
// Conditioning removes the stratum's own level. A stratum is one pair, or one campaign.
#pragma once

#include "capping/response/response_sample.hpp"
#include "capping/response/response_terms.hpp"

namespace adsegment::capping {

enum class Response : std::uint8_t { kClicks, kCosts };

class StratumSums {
 public:
  StratumSums(Response response, const Terms& coefficients, const CalendarRange& range)
      : response_(response), coefficients_(&coefficients), range_(range) {}

  // Adds the rows of `history` with the sampling `weight`. Clicks occur only on views, so unviewed
  // rows are skipped for Response::kClicks. Costs are divided by the pair's mean cost, so that
  // expensive pairs do not dominate. `second_moments`, if not null, accumulates the upper triangle
  // of the rate-weighted sum of outer products of the terms.
  void add_pair(const PairHistory& history, double weight, TermMatrix* second_moments);

  // Returns the gradient of the log likelihood.
  Terms compute_score() const;
  // Adds the negative Hessian of the log likelihood to the upper triangle of `information`.
  void add_information(TermMatrix& information, const TermMatrix& second_moments) const;
  double compute_pearson_statistic() const;
  double get_degrees_of_freedom() const { return amount_ > 0 ? row_count_ - 1 : 0; }

 private:
  Response response_;
  const Terms* coefficients_;
  CalendarRange range_;
  double row_count_ = 0;
  double rate_ = 0;
  double amount_ = 0;
  // The sum of amount^2 / rate.
  double scaled_squares_ = 0;
  Terms rate_terms_{};
  Terms amount_terms_{};
};

}  // namespace adsegment::capping
