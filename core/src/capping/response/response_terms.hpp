// The covariates of a response model: how an impression's click rate or cost depends on its
// exposure number, on the time since the last view, and on calendar time.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>

#include "capping/response/earlier_views.hpp"
#include "capping/window/duration.hpp"

namespace adsegment::capping {

// Log exposure, then one hinge in log exposure at each of 2, 4, 8, 16 and 32.
constexpr int kExposureTermCount = 6;
// One indicator for each edge, which is 1 if the time since the last view is below the edge.
constexpr std::array<double, 7> kGapEdges{
    4 * kSecondsPerDay,  2 * kSecondsPerDay,  kSecondsPerDay,      12 * kSecondsPerHour,
    3 * kSecondsPerHour, kSecondsPerHour / 2, kSecondsPerHour / 12};
constexpr int kGapTermCount = kGapEdges.size();
// The terms that a cap can change. They are followed by a cubic in calendar time.
constexpr int kCapTermCount = kExposureTermCount + kGapTermCount;
constexpr int kTermCount = kCapTermCount + 3;

using Terms = std::array<double, kTermCount>;
using TermMatrix = std::array<Terms, kTermCount>;

// Adds `scale` times `values` to `sum`.
template <std::size_t kSize>
void add_scaled(std::array<double, kSize>& sum, const std::array<double, kSize>& values,
                double scale) {
  for (std::size_t i = 0; i < kSize; ++i) sum[i] += scale * values[i];
}

template <std::size_t kSize>
double compute_dot(const std::array<double, kSize>& left, const std::array<double, kSize>& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

// Returns the number of gap indicators that are 1 for a gap of `seconds`.
inline int get_gap_level(double seconds) {
  int level = 0;
  for (const double edge : kGapEdges) level += seconds < edge ? 1 : 0;
  return level;
}

inline double get_log_exposure(Index exposure) {
  static const auto table = [] {
    std::array<double, 1'024> logs{};
    for (Index i = 1; i < std::ssize(logs); ++i) logs[i] = std::log(static_cast<double>(i));
    return logs;
  }();
  return exposure < std::ssize(table) ? table[exposure] : std::log(static_cast<double>(exposure));
}

// Returns the terms of an impression, with the calendar terms set to 0.
inline Terms compute_terms(Index exposure, int gap_level) {
  Terms terms{};
  const double log_exposure = get_log_exposure(exposure);
  for (int i = 0; i < kExposureTermCount; ++i) {
    terms[i] = std::max(0.0, log_exposure - i * std::numbers::ln2);
  }
  for (int i = 0; i < kGapTermCount; ++i) terms[kExposureTermCount + i] = i < gap_level ? 1 : 0;
  return terms;
}

// An impression's rate and terms, averaged over the imputations of its pair's earlier views.
struct MeanResponse {
  double rate = 0;
  // The gradient of log `rate` with respect to the coefficients.
  Terms terms{};
};

// `exposure` counts only the logged views.
inline MeanResponse compute_mean_response(const Terms& coefficients, const Imputations& imputations,
                                          Index exposure, int gap_level) {
  MeanResponse mean;
  for (const Index earlier_view_count : imputations.get_view_counts()) {
    const Terms terms = compute_terms(earlier_view_count + exposure, gap_level);
    const double rate = std::exp(compute_dot(coefficients, terms));
    if (imputations.count == 1) return {rate, terms};
    mean.rate += rate;
    add_scaled(mean.terms, terms, rate);
  }
  for (double& term : mean.terms) term /= mean.rate;
  mean.rate /= static_cast<double>(imputations.count);
  return mean;
}

// The time range over which the calendar terms are defined.
struct CalendarRange {
  double first_time = 0;
  double last_time = 0;

  // Sets the calendar terms to the Legendre polynomials of `time`.
  void set_calendar_terms(Terms& terms, double time) const {
    const double x =
        last_time > first_time ? 2 * (time - first_time) / (last_time - first_time) - 1 : 0;
    terms[kCapTermCount] = x;
    terms[kCapTermCount + 1] = (3 * x * x - 1) / 2;
    terms[kCapTermCount + 2] = (5 * x * x - 3) * x / 2;
  }
};

}  // namespace adsegment::capping
