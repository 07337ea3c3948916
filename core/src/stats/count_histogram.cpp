#include "stats/count_histogram.hpp"

#include <algorithm>
#include <cmath>

#include "stats/special.hpp"

namespace adsegment::stats {

CountHistogram& CountHistogram::operator+=(const CountHistogram& other) {
  dense_frequencies_.resize(std::max(dense_frequencies_.size(), other.dense_frequencies_.size()));
  for (Index n = 0; n < std::ssize(other.dense_frequencies_); ++n)
    dense_frequencies_[n] += other.dense_frequencies_[n];
  for (const auto& [count, frequency] : other.sparse_frequencies_)
    sparse_frequencies_[count] += frequency;
  return *this;
}

// Sums function(prior + n) - function(prior) over the counts n. `difference(x)` must equal
// function(x + 1) - function(x); it is cheaper to evaluate and avoids cancellation error.
template <class Step, class Whole>
double CountHistogram::sum_differences(double prior, const Step& difference,
                                       const Whole& function) const {
  double total = 0;
  Index tail_frequency = 0;
  for (Index n = std::ssize(dense_frequencies_) - 1; n > 0; --n) {
    tail_frequency += dense_frequencies_[n];
    total += static_cast<double>(tail_frequency) * difference(prior + static_cast<double>(n - 1));
  }
  const double value_at_prior = function(prior);
  for (const auto& [count, frequency] : sparse_frequencies_) {
    total += static_cast<double>(frequency) *
             (function(prior + static_cast<double>(count)) - value_at_prior);
  }
  return total;
}

double CountHistogram::sum_log_rising_factorials(double prior) const {
  return sum_differences(prior, [](double x) { return std::log(x); }, log_gamma);
}

double CountHistogram::sum_digamma_differences(double prior) const {
  return sum_differences(prior, [](double x) { return 1 / x; }, digamma);
}

}  // namespace adsegment::stats
