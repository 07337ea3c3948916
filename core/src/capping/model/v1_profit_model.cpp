#include "capping/model/v1_profit_model.hpp"

#include <algorithm>
#include <numeric>

#include "capping/model/bins.hpp"
#include "capping/window/counting.hpp"

namespace adsegment::capping {

double V1ProfitModel::PriceModel::predict_price(const Factors& factors, Index profile) const {
  double product = mean;
  for (Index i = 0; i < std::ssize(factors); ++i) {
    product *= multipliers[i][factors[i].profile_levels[profile]];
  }
  return product;
}

double V1ProfitModel::find_optimal_cap(const Factors& factors, Index profile, Index min_cap) const {
  std::vector<double> margins = click_model.predict_rates(factors, profile);
  const double click_value = value_model.predict_price(factors, profile);
  const double impression_cost = cost_model.predict_price(factors, profile);
  for (double& margin : margins) margin = std::min(1.0, margin) * click_value - impression_cost;

  double best_cap = min_cap == 0 ? 0 : kNoCap;
  double max_profit = min_cap == 0 ? 0 : -kNoCap;
  double profit = 0;
  for (Index cap_bin = 0; cap_bin < marginal_views.size(); ++cap_bin) {
    const std::span<const double> views = marginal_views[cap_bin];
    const double marginal_profit =
        std::inner_product(views.begin(), views.end(), margins.begin(), 0.0);
    profit += marginal_profit;
    if (get_bin_max(cap_bin) < min_cap || profit <= max_profit) continue;
    max_profit = profit;
    best_cap = cap_bin + 1 == marginal_views.size() && marginal_profit > 0
                   ? kNoCap
                   : static_cast<double>(get_bin_max(cap_bin));
  }
  // If every cap makes a loss, the optimum is `min_cap`, which may lie inside a bin or beyond the
  // data.
  const bool is_min_cap_bin =
      min_cap > 0 && best_cap == static_cast<double>(get_bin_max(get_bin_index(min_cap)));
  const bool is_beyond_data = max_profit == -kNoCap && margins.back() <= 0;
  return is_min_cap_bin || is_beyond_data ? static_cast<double>(min_cap) : best_cap;
}

void V1ProfitModel::validate_shape(const Validator& validator, const Factors& factors) const {
  click_model.validate_shape(validator.enter_member("clicks"), factors);
  validator.check_length_range("reach", marginal_views.size(), 0, kMaxBins);
  for (Index cap_bin = 0; cap_bin < marginal_views.size(); ++cap_bin) {
    validator.check_length_range("reach." + std::to_string(cap_bin),
                                 std::ssize(marginal_views[cap_bin]), 0,
                                 click_model.get_bin_count());
  }
  const auto check_prices = [&](const std::string& key, const PriceModel& model) {
    validator.check_length(key, std::ssize(model.multipliers), std::ssize(factors),
                           "the factor count");
    for (Index i = 0; i < std::ssize(factors); ++i) {
      validator.check_length(key + "." + std::to_string(i), model.multipliers[i].size(),
                             factors[i].level_count, "the level count");
    }
  };
  check_prices("cost.multipliers", cost_model);
  check_prices("value.multipliers", value_model);
}

}  // namespace adsegment::capping
