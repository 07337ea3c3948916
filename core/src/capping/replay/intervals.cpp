#include "capping/replay/intervals.hpp"

#include <algorithm>
#include <cmath>

#include "capping/replay/notes.hpp"
#include "stats/poisson_bounds.hpp"

namespace adsegment::capping {
namespace {

// Returns how far the squared upper margin of a weighted Poisson sum exceeds the normal one.
// The sum cannot be more than `max_margin` too low.
double compute_poisson_excess(double sum, double squares, double tail_weight,
                              double max_margin = kNoCap) {
  if (!(tail_weight > 0)) return tail_weight;
  // Rounding error can make a difference of sums slightly negative.
  sum = std::max(sum, 0.0);
  squares = std::max(squares, 0.0);
  const double margin =
      std::min(max_margin, stats::compute_poisson_upper_bound(sum, squares, tail_weight) - sum);
  return std::max(0.0, margin * margin - std::pow(stats::kNormalQuantile975, 2) * squares);
}

double compute_mean_weight(const Totals& totals) {
  return totals.raw_revenue > 0 ? totals.revenue / totals.raw_revenue : 1;
}

}  // namespace

MarginExcess compute_change_excess(const Totals& served, const Totals& logged, double tail_value) {
  // An impression has at most one click.
  const double max_lost_revenue = (logged.impressions - served.impressions) * tail_value;
  MarginExcess excess{compute_poisson_excess(logged.raw_revenue - served.raw_revenue,
                                             logged.value_squares - served.value_squares,
                                             tail_value, max_lost_revenue),
                      0};
  const double reweighting = compute_mean_weight(served) - 1;
  (reweighting > 0 ? excess.upper : excess.lower) +=
      reweighting * reweighting *
      compute_poisson_excess(served.raw_revenue, served.value_squares, tail_value);
  return excess;
}

IntervalEstimator::IntervalEstimator(Index user_count, const ReplayOptions& options,
                                     bool is_single_campaign)
    : user_count_(static_cast<double>(user_count)),
      critical_value_(user_count < 2 ? kMissing : stats::compute_t_quantile_975(user_count - 1)),
      options_(&options),
      is_single_campaign_(is_single_campaign) {}

double IntervalEstimator::compute_sum_variance(double sum, double sum_of_squares) const {
  return std::max(0.0, sum_of_squares - sum * sum / user_count_) * user_count_ / (user_count_ - 1);
}

double IntervalEstimator::compute_model_variance(const Sensitivity& click_sensitivity,
                                                 const Sensitivity& cost_sensitivity,
                                                 const Sensitivity& cross_products) const {
  return options_->click_model.compute_variance(click_sensitivity, is_single_campaign_) +
         options_->cost_model.compute_variance(cost_sensitivity, is_single_campaign_) +
         2 * compute_dot(click_sensitivity, cross_products);
}

stats::Estimate IntervalEstimator::make_estimate(double value, double variance,
                                                 MarginExcess excess) const {
  if (is_missing(critical_value_) || is_missing(excess.lower + excess.upper)) return {value};
  const double squared_margin = critical_value_ * critical_value_ * std::max(0.0, variance);
  return {value, value - std::sqrt(squared_margin + excess.lower),
          value + std::sqrt(squared_margin + excess.upper)};
}

ReplayResult IntervalEstimator::estimate_result(const CapSum& cap, const ModelErrorSum& model_error,
                                                const ReplaySum& group) const {
  const Totals& logged = group.logged.totals;
  const bool serves_all = cap.totals.impressions == logged.impressions;
  // If nothing is removed, the logged totals are the same without the rounding error.
  const Totals& totals = serves_all ? logged : cap.totals;
  const Sensitivities sensitivities = serves_all ? Sensitivities() : model_error.sensitivities;
  const auto compute_variance = [&](double sum, double squares, const Sensitivity& cross_products) {
    return compute_sum_variance(sum, squares) +
           compute_model_variance(sensitivities.revenue, sensitivities.cost, cross_products);
  };
  const double tail_value = group.logged.get_tail_value();
  const double profit = totals.get_profit();
  const double revenue_excess =
      totals.impressions == 0
          ? 0
          : std::pow(compute_mean_weight(totals), 2) *
                compute_poisson_excess(totals.raw_revenue, totals.value_squares, tail_value,
                                       totals.impressions * tail_value);

  ReplayResult result{
      totals, cap.reached_user_count,
      make_estimate(profit,
                    compute_variance(profit, cap.profit_squares, model_error.profit_influence),
                    {0, revenue_excess}),
      make_estimate(0, 0), logged.raw_clicks < kMinReliableClickCount};
  if (serves_all) return result;
  const double gain = profit - logged.get_profit();
  Sensitivity gain_influence = model_error.profit_influence;
  add_scaled(gain_influence, group.logged_influence, -1);
  result.gain = make_estimate(gain, compute_variance(gain, cap.gain_squares, gain_influence),
                              compute_change_excess(totals, logged, tail_value));
  return result;
}

}  // namespace adsegment::capping
