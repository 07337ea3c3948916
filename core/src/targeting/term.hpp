#pragma once

#include <cstdint>
#include <span>
#include <tuple>

namespace adsegment::targeting {

// Bounds stored weights and feature means, so that a score cannot overflow.
constexpr float kMaxWeight = 1e6F;

// An element of a sparse vector: a user's feature value or an ad's coefficient.
struct Term {
  std::int32_t feature;
  float value;

  static constexpr std::tuple kStoredMembers{&Term::feature, &Term::value};
};

// Returns the dot product of `terms` with `weights`, which is indexed by feature.
inline double compute_linear_score(std::span<const Term> terms, std::span<const float> weights) {
  double sum = 0;
  for (const auto [feature, value] : terms) sum += weights[feature] * value;
  return sum;
}

}  // namespace adsegment::targeting
