// Samplers for the distributions that the simulators use.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/random.hpp"

namespace adsegment::simulation {

inline double draw_exponential(RandomStream& random) { return -std::log1p(-random.draw_uniform()); }

inline double draw_normal(RandomStream& random) {
  constexpr double kTwoPi = 6.283185307179586;
  const double radius = std::sqrt(2 * draw_exponential(random));
  return radius * std::cos(kTwoPi * random.draw_uniform());
}

// Draws from a gamma distribution with integer `shape` and mean 1.
inline double draw_gamma(RandomStream& random, int shape) {
  double sum = 0;
  for (int i = 0; i < shape; ++i) sum += draw_exponential(random);
  return sum / shape;
}

// Runs in time proportional to `mean`.
inline int draw_poisson(RandomStream& random, double mean) {
  int count = 0;
  while ((mean -= draw_exponential(random)) > 0) ++count;
  return count;
}

// Returns the number of trials up to and including the first success.
inline int draw_geometric(RandomStream& random, double success_probability) {
  int trial_count = 1;
  while (random.draw_uniform() >= success_probability) ++trial_count;
  return trial_count;
}

// A power-law distribution over the ranks 0 to `value_count` - 1.
class ZipfDistribution {
 public:
  ZipfDistribution(Index value_count, double exponent) : cumulative_(value_count) {
    double sum = 0;
    for (Index rank = 0; rank < value_count; ++rank) {
      cumulative_[rank] = sum += std::pow(static_cast<double>(rank + 2), -exponent);
    }
  }

  int draw(RandomStream& random) const {
    const double threshold = random.draw_uniform() * cumulative_.back();
    return static_cast<int>(std::lower_bound(cumulative_.begin(), cumulative_.end(), threshold) -
                            cumulative_.begin());
  }

 private:
  std::vector<double> cumulative_;
};

}  // namespace adsegment::simulation
