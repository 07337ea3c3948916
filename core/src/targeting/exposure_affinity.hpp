// Ads are mostly targeted at relevant users, so an ad's exposures identify its audience long before
// its clicks do. The effect of this affinity on CTR is estimated from all ads.
#pragma once

#include <vector>

#include "evaluation/folds.hpp"
#include "targeting/features.hpp"

namespace adsegment::targeting {

// Returns each segment's mean membership over the (user, ad) pairs outside `held_out_fold`, indexed
// by feature.
std::vector<double> compute_mean_memberships(const evaluation::FoldedEvents& log,
                                             Index held_out_fold, const FeatureLayout& layout,
                                             const RaggedArray<Term>& users);

// Over-representation of each segment among one ad's viewers, in [0, 1). It is 0 at or below the
// segment's mean membership.
class ExposureAffinity {
 public:
  ExposureAffinity(const FeatureLayout& layout, const std::vector<double>& mean_memberships,
                   const RaggedArray<Term>& users, const std::vector<evaluation::Viewer>& viewers);

  // Returns the affinity of the segment `feature`. For a user who is not a viewer, the affinity
  // feature is the dot product of these values with the user's segment features.
  double compute_segment_affinity(Index feature) const;
  // Returns the affinity feature of a viewer, excluding `viewer_terms` from the membership sums.
  float compute_leave_one_out(std::span<const Term> viewer_terms) const;

 private:
  const FeatureLayout* layout_;
  const std::vector<double>* mean_memberships_;
  double viewer_count_;
  std::vector<double> membership_sums_;
};

}  // namespace adsegment::targeting
