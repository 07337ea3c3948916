#pragma once

#include <map>
#include <vector>

#include "adsegment/common/array.hpp"

namespace adsegment::stats {

// The frequency of each count: a sufficient statistic for the likelihood of a gamma or Dirichlet
// prior.
class CountHistogram {
 public:
  void add(Index count, Index frequency = 1) {
    if (count >= kDenseLimit) {
      sparse_frequencies_[count] += frequency;
      return;
    }
    if (count >= std::ssize(dense_frequencies_)) dense_frequencies_.resize(count + 1);
    dense_frequencies_[count] += frequency;
  }
  CountHistogram& operator+=(const CountHistogram& other);

  // Returns the sum over the counts n of log_gamma(`prior` + n) - log_gamma(`prior`).
  double sum_log_rising_factorials(double prior) const;
  // Returns the derivative of sum_log_rising_factorials() with respect to `prior`.
  double sum_digamma_differences(double prior) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("small", self.dense_frequencies_);
    visit("large", self.sparse_frequencies_);
  }

 private:
  static constexpr Index kDenseLimit = 512;

  template <class Difference, class Function>
  double sum_differences(double prior, const Difference& difference,
                         const Function& function) const;

  std::vector<Index> dense_frequencies_;
  std::map<Index, Index> sparse_frequencies_;
};

}  // namespace adsegment::stats
