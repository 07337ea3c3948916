// Compares two ways of capping on the same users.
#pragma once

#include <cstdint>
#include <vector>

#include "capping/policy/policy.hpp"

namespace adsegment::capping {

// Each side has one policy for all users, or one for each fold of assign_pair_folds().
struct Contrast {
  // If empty, the log as it was served.
  std::vector<Policy> before;
  std::vector<Policy> after;
  std::uint64_t seed = 1;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("before", self.before);
    visit("after", self.after);
    visit("seed", self.seed);
  }
};

// Returns one result per combination of the levels of `by` that occurs in `log`. `by` is the
// campaign's encoding, or empty for one overall result. Sets the members from `before` to `gain`.
std::vector<CampaignResult> replay_contrast(const PartitionedLog& log, const Contrast& contrast,
                                            const ReplayOptions& options, const Encodings& by,
                                            const Context& context);

}  // namespace adsegment::capping
