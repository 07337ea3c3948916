#pragma once

#include <cmath>
#include <tuple>

#include "adsegment/common/missing.hpp"
#include "common/format.hpp"
#include "stats/special.hpp"

namespace adsegment::stats {

// A point estimate with its 95% interval.
struct Estimate {
  double value = kMissing;
  double lower = kMissing;
  double upper = kMissing;

  static constexpr std::tuple kStoredMembers{&Estimate::value, &Estimate::lower, &Estimate::upper};
};

// Formats `estimate` with `format_value`: "+20% (95% interval +10% to +31%)".
inline std::string format_estimate(const Estimate& estimate,
                                   std::string (*format_value)(double) = format_signed_percent) {
  return format_value(estimate.value) + " (95% interval " + format_value(estimate.lower) + " to " +
         format_value(estimate.upper) + ")";
}

// A mergeable running mean and variance. Missing values are counted separately.
class RunningMean {
 public:
  void add(double value) {
    if (is_missing(value)) {
      ++missing_count_;
      return;
    }
    const double delta = value - mean_;
    mean_ += delta / static_cast<double>(++count_);
    squared_deviation_sum_ += delta * (value - mean_);
  }

  RunningMean& operator+=(const RunningMean& other) {
    missing_count_ += other.missing_count_;
    if (other.count_ == 0) return *this;
    const double delta = other.mean_ - mean_;
    const double other_weight =
        static_cast<double>(other.count_) / static_cast<double>(count_ + other.count_);
    squared_deviation_sum_ +=
        other.squared_deviation_sum_ + delta * delta * other_weight * static_cast<double>(count_);
    mean_ += delta * other_weight;
    count_ += other.count_;
    return *this;
  }

  Index get_count() const { return count_; }
  Index get_missing_count() const { return missing_count_; }

  // Returns the mean with its 95% Student's t interval, which is missing for fewer than 2 values.
  Estimate compute_estimate() const {
    if (count_ < 2) return {count_ == 0 ? kMissing : mean_};
    const auto n = static_cast<double>(count_);
    const double margin =
        compute_t_quantile_975(count_ - 1) * std::sqrt(squared_deviation_sum_ / (n - 1) / n);
    return {mean_, mean_ - margin, mean_ + margin};
  }

 private:
  Index count_ = 0;
  Index missing_count_ = 0;
  double mean_ = 0;
  double squared_deviation_sum_ = 0;
};

}  // namespace adsegment::stats
