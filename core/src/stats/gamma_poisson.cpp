#include "stats/gamma_poisson.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace adsegment::stats {
namespace {

constexpr double kMaxBinnedExpectation = 16;

constexpr int kBinBits = 3;
constexpr Index kBinCount = 24 << kBinBits;

// Returns the logarithmic bin of `value` <= 1, read from its exponent and leading mantissa bits.
Index get_bin_index(double value) {
  Index bits = 0;
  std::memcpy(&bits, &value, sizeof(bits));
  return std::clamp<Index>((Index{1023} << kBinBits) - (bits >> (52 - kBinBits)), 0, kBinCount - 1);
}

// Maximises `log_likelihood` by golden-section search on log(shape). A flat likelihood gives the
// largest shape, which is the strongest prior.
template <class LogLikelihood>
double maximize_shape_likelihood(const LogLikelihood& log_likelihood) {
  constexpr double kInverseGoldenRatio = 0.6180339887498949;
  double low = std::log(1e-2);
  double high = std::log(1e6);
  double inner = low + kInverseGoldenRatio * (high - low);
  double best_value = log_likelihood(std::exp(inner));
  for (int iteration = 0; iteration < 16; ++iteration) {
    const double candidate = low + high - inner;
    const double value = log_likelihood(std::exp(candidate));
    const bool is_better = value > best_value || (value == best_value && candidate > inner);
    const double new_bound = is_better ? inner : candidate;
    if (is_better) {
      inner = candidate;
      best_value = value;
    }
    (new_bound < inner ? low : high) = new_bound;
  }
  return std::exp(inner);
}

}  // namespace

GammaPoisson::GammaPoisson() : bins_(kBinCount) {}

void GammaPoisson::add(Index count, double expected) {
  if (expected <= 0) return;
  counts_.add(count);
  Bin& bin = expected > kMaxBinnedExpectation
                 ? unbinned_.emplace_back()
                 : bins_[get_bin_index(expected / kMaxBinnedExpectation)];
  bin.observation_count += 1;
  bin.expected += expected;
  bin.count += static_cast<double>(count);
}

GammaPoisson& GammaPoisson::operator+=(const GammaPoisson& other) {
  for (Index i = 0; i < std::ssize(bins_); ++i) {
    bins_[i].observation_count += other.bins_[i].observation_count;
    bins_[i].expected += other.bins_[i].expected;
    bins_[i].count += other.bins_[i].count;
  }
  unbinned_.insert(unbinned_.end(), other.unbinned_.begin(), other.unbinned_.end());
  counts_ += other.counts_;
  return *this;
}

double GammaPoisson::estimate_shape() const {
  return maximize_shape_likelihood([this](double shape) {
    double sum = counts_.sum_log_rising_factorials(shape);
    const double log_shape = std::log(shape);
    for (const auto* bins : {&bins_, &unbinned_}) {
      for (const Bin& bin : *bins) {
        if (bin.observation_count == 0) continue;
        sum -= bin.count * log_shape + (bin.observation_count * shape + bin.count) *
                                           std::log1p(bin.expected / bin.observation_count / shape);
      }
    }
    return sum;
  });
}

}  // namespace adsegment::stats
