// Turns sums over users into estimates with 95% intervals. An interval is Student's, with users as
// the independent unit, plus the error of the response models. It is then widened on the side where
// a normal approximation fails for few clicks or skewed click values.
#pragma once

#include "capping/replay/replay_sum.hpp"
#include "stats/mean.hpp"

namespace adsegment::capping {

// The result of one cap for one group.
struct ReplayResult {
  Totals totals;
  double reached_user_count = 0;
  stats::Estimate profit;
  // Profit minus logged profit, paired by user.
  stats::Estimate gain;
  bool has_few_clicks = false;
};

// The amounts by which to increase the squares of an interval's lower and upper margins.
struct MarginExcess {
  double lower = 0;
  double upper = 0;
};

// Returns the excess for the revenue, or the clicks, of `served` minus those of `logged`, in the
// units of `tail_value`: LoggedTotals::get_tail_value(), or 1 if every click has the value 1.
MarginExcess compute_change_excess(const Totals& served, const Totals& logged, double tail_value);

class IntervalEstimator {
 public:
  // There are no intervals if `user_count` is below 2. `options` must outlive the estimator.
  IntervalEstimator(Index user_count, const ReplayOptions& options, bool is_single_campaign);

  // Returns the variance of the sum over users of a quantity with these sums.
  double compute_sum_variance(double sum, double sum_of_squares) const;
  // Returns the variance that the response models add to a sum. `cross_products` is the sum over
  // users of the quantity times the user's influence on the click model.
  double compute_model_variance(const Sensitivity& click_sensitivity,
                                const Sensitivity& cost_sensitivity,
                                const Sensitivity& cross_products) const;
  stats::Estimate make_estimate(double value, double variance, MarginExcess excess = {}) const;

  // `cap` and `model_error` are cumulative sums of the increments of `group`.
  ReplayResult estimate_result(const CapSum& cap, const ModelErrorSum& model_error,
                               const ReplaySum& group) const;

 private:
  double user_count_;
  double critical_value_;
  const ReplayOptions* options_;
  bool is_single_campaign_;
};

}  // namespace adsegment::capping
