#include "capping/window/count_support.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace adsegment::capping {
namespace {

constexpr Index kMaxTrackedCount = 1'000;
// The number of pairs that must be expected to exceed a count before their absence is evidence.
constexpr double kMinExpectedPairs = 7;
// The highest ratio of observed to expected pairs above a cap.
constexpr double kMaxLeakRatio = 0.05;
// The same for the upper confidence bound of the observed pairs, at counts above 1.
constexpr double kMaxLeakBoundRatio = 0.2;
// The share of pairs that is expected to exceed a count of 1, for which there is no lower count.
constexpr double kFirstContinuationRate = 0.2;

// `exceeding` and `expected` are the observed and expected numbers of pairs above `count`.
bool is_logged_cap(Index count, double exceeding, double expected) {
  if (expected < kMinExpectedPairs) return false;
  if (exceeding <= kMaxLeakRatio * expected) return true;
  return count > 1 && exceeding + 2 * std::sqrt(exceeding + 1) <= kMaxLeakBoundRatio * expected;
}

}  // namespace

void PeakCounts::add_pair(Index peak_count) {
  max_count_ = std::max(max_count_, peak_count);
  const Index index = std::min(peak_count, kMaxTrackedCount);
  if (index >= std::ssize(pair_counts_)) pair_counts_.resize(index + 1);
  ++pair_counts_[index];
}

PeakCounts& PeakCounts::operator+=(const PeakCounts& other) {
  max_count_ = std::max(max_count_, other.max_count_);
  pair_counts_.resize(std::max(pair_counts_.size(), other.pair_counts_.size()));
  for (Index i = 0; i < std::ssize(other.pair_counts_); ++i)
    pair_counts_[i] += other.pair_counts_[i];
  return *this;
}

std::optional<Index> PeakCounts::find_logged_cap() const {
  if (max_count_ < 1) return std::nullopt;
  double reaching = std::accumulate(pair_counts_.begin() + 1, pair_counts_.end(), 0.0);
  double continuation_rate = kFirstContinuationRate;
  for (Index count = 1; count < std::min(std::ssize(pair_counts_), kMaxTrackedCount); ++count) {
    const double exceeding = reaching - static_cast<double>(pair_counts_[count]);
    if (is_logged_cap(count, exceeding, reaching * continuation_rate)) return count;
    continuation_rate = exceeding / reaching;
    reaching = exceeding;
  }
  return std::nullopt;
}

CapSupport find_cap_support(const std::vector<PeakCounts>& campaigns) {
  CapSupport support;
  std::vector<std::optional<Index>> logged_caps;
  for (const PeakCounts& peaks : campaigns) {
    logged_caps.push_back(peaks.find_logged_cap());
    support.campaign_max_counts.push_back(logged_caps.back().value_or(peaks.get_max_count()));
    support.max_cap = std::max(support.max_cap, support.campaign_max_counts.back());
  }
  for (const auto& cap : logged_caps) {
    support.campaign_max_caps.push_back(cap.value_or(support.max_cap));
  }
  return support;
}

}  // namespace adsegment::capping
