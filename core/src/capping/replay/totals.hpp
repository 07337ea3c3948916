#pragma once

#include "capping/response/response_model.hpp"

namespace adsegment::capping {

// The delivery, cost and revenue under a cap. Every member is additive over users.
struct Totals {
  double impressions = 0;
  double views = 0;
  // The `raw_` members are as logged. The others are reweighted to the history under the cap.
  double raw_cost = 0;
  double cost = 0;
  double raw_clicks = 0;
  double clicks = 0;
  double raw_revenue = 0;
  double revenue = 0;
  // The sum of the squared values of the clicks in `raw_clicks`.
  double value_squares = 0;

  double get_profit() const { return revenue - cost; }

  void add_scaled(const Totals& other, double scale) {
    impressions += scale * other.impressions;
    views += scale * other.views;
    raw_cost += scale * other.raw_cost;
    cost += scale * other.cost;
    raw_clicks += scale * other.raw_clicks;
    clicks += scale * other.clicks;
    raw_revenue += scale * other.raw_revenue;
    revenue += scale * other.revenue;
    value_squares += scale * other.value_squares;
  }
  Totals& operator+=(const Totals& other) {
    add_scaled(other, 1);
    return *this;
  }
};

// The derivatives of reweighted totals with respect to the errors of the response models.
struct Sensitivities {
  Sensitivity clicks{};
  Sensitivity revenue{};
  Sensitivity cost{};

  void add_scaled(const Sensitivities& other, double scale) {
    capping::add_scaled(clicks, other.clicks, scale);
    capping::add_scaled(revenue, other.revenue, scale);
    capping::add_scaled(cost, other.cost, scale);
  }
};

// The totals of a log as it was served, from the split on. Additive over users.
struct LoggedTotals {
  Totals totals;
  // Of the logged clicks.
  ValueMoments click_values;
  // For each pair, the moments expected of a click's value.
  ValueMoments expected_values;

  LoggedTotals& operator+=(const LoggedTotals& other) {
    totals += other.totals;
    click_values += other.click_values;
    expected_values += other.expected_values;
    return *this;
  }

  // Returns the value of one more click that an interval must allow for. It is the common value if
  // all are equal, and lies in the upper tail if values are skewed. NaN if no value is known.
  double get_tail_value() const {
    const double squares = click_values.squares + expected_values.squares / expected_values.count;
    const double cubes = click_values.cubes + expected_values.cubes / expected_values.count;
    return squares == 0 ? 0 : cubes / squares;
  }
};

}  // namespace adsegment::capping
