#include "capping/replay/replay_sum.hpp"

#include <algorithm>
#include <utility>

namespace adsegment::capping {
namespace {

template <class Sum>
void add_elements(std::vector<Sum>& sums, const std::vector<Sum>& added) {
  sums.resize(std::max(sums.size(), added.size()));
  for (Index i = 0; i < std::ssize(added); ++i) sums[i] += added[i];
}

}  // namespace

CapSum& CapSum::operator+=(const CapSum& other) {
  totals += other.totals;
  reached_user_count += other.reached_user_count;
  profit_squares += other.profit_squares;
  gain_squares += other.gain_squares;
  return *this;
}

ModelErrorSum& ModelErrorSum::operator+=(const ModelErrorSum& other) {
  sensitivities.add_scaled(other.sensitivities, 1);
  add_scaled(profit_influence, other.profit_influence, 1);
  return *this;
}

ReplaySum& ReplaySum::operator+=(const ReplaySum& other) {
  add_elements(increments, other.increments);
  add_elements(model_increments, other.model_increments);
  logged += other.logged;
  add_scaled(logged_influence, other.logged_influence, 1);
  user_count += other.user_count;
  return *this;
}

void UserSum::flush_user(ReplaySum& sum) {
  if (has_model_error_) flush_model_error(sum);
  if (used_count_ > std::ssize(sum.increments)) sum.increments.resize(used_count_);
  const double logged_profit = logged_.totals.get_profit();
  double impressions = 0;
  double profit = 0;
  double is_reached = 0;
  double profit_square = 0;
  double gain_square = 0;
  for (Index i = 0; i < used_count_; ++i) {
    const Totals totals = std::exchange(totals_[i], {});
    impressions += totals.impressions;
    profit += totals.get_profit();
    // With imputed views, fewer than one impression can be expected.
    const double reach = std::min(impressions, 1.0);
    const double gain = profit - logged_profit;
    CapSum& increment = sum.increments[i];
    increment.totals += totals;
    increment.reached_user_count += reach - std::exchange(is_reached, reach);
    increment.profit_squares += profit * profit - std::exchange(profit_square, profit * profit);
    increment.gain_squares += gain * gain - std::exchange(gain_square, gain * gain);
  }
  sum.logged += std::exchange(logged_, {});
  ++sum.user_count;
  used_count_ = 0;
}

void UserSum::flush_model_error(ReplaySum& sum) {
  reserve_sensitivities(used_count_);
  if (used_count_ > std::ssize(sum.model_increments)) sum.model_increments.resize(used_count_);
  for (Index i = 0; i < used_count_; ++i) {
    ModelErrorSum& increment = sum.model_increments[i];
    increment.sensitivities.add_scaled(std::exchange(sensitivities_[i], {}), 1);
    add_scaled(increment.profit_influence, influence_, totals_[i].get_profit());
  }
  add_scaled(sum.logged_influence, std::exchange(influence_, {}), logged_.totals.get_profit());
  has_model_error_ = false;
}

}  // namespace adsegment::capping
