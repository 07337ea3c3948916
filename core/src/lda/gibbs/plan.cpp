#include "lda/gibbs/plan.hpp"

#include <algorithm>
#include <cmath>

namespace adsegment::lda::gibbs {
namespace {

constexpr Index kInitialUsersPerTopic = 10;
// Activating users costs a pass over the words, so the active user count grows in discrete steps.
constexpr double kStepsPerDoubling = 4;

}  // namespace

std::vector<Index> plan_sweeps(Index user_count, Index topic_count, Index iterations) {
  const Index initial_user_count = std::min(user_count, kInitialUsersPerTopic * topic_count);
  const Index full_sweep_count = (iterations + 3) / 4;
  const double sweeps_per_doubling = 0.55 * static_cast<double>(iterations);
  std::vector<Index> active_user_counts(full_sweep_count, user_count);
  for (double sweeps_from_end = 1;; ++sweeps_from_end) {
    const double step_count = std::ceil(sweeps_from_end * kStepsPerDoubling / sweeps_per_doubling);
    const auto active_user_count = static_cast<Index>(static_cast<double>(user_count) *
                                                      std::exp2(-step_count / kStepsPerDoubling));
    if (active_user_count <= initial_user_count) break;
    active_user_counts.push_back(active_user_count);
  }
  active_user_counts.insert(active_user_counts.end(), iterations - full_sweep_count,
                            initial_user_count);
  std::reverse(active_user_counts.begin(), active_user_counts.end());
  return active_user_counts;
}

Index compute_default_iterations(Index occurrence_count) {
  return std::clamp<Index>(std::llround(80'000 / std::sqrt(static_cast<double>(occurrence_count))),
                           30, 200);
}

}  // namespace adsegment::lda::gibbs
