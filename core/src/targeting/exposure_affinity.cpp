#include "targeting/exposure_affinity.hpp"

#include <algorithm>

#include "adsegment/common/interrupt.hpp"

namespace adsegment::targeting {
namespace {

constexpr Index kPrefetchDistance = 8;

// Returns the squared share of `observed` that exceeds `expected`. Squaring and adding 1 to the
// denominator damp the effect of one or two incidental viewers.
double compute_affinity(double observed, double expected) {
  const double excess_share = std::max(observed - expected, 0.0) / (observed + 1);
  return excess_share * excess_share;
}

void accumulate_memberships(std::vector<double>& membership_sums, const FeatureLayout& layout,
                            std::span<const Term> user_terms, double weight) {
  for (const auto [feature, sqrt_membership] : user_terms) {
    if (layout.is_segment(feature))
      membership_sums[feature] += weight * sqrt_membership * sqrt_membership;
  }
}

}  // namespace

std::vector<double> compute_mean_memberships(const evaluation::FoldedEvents& log,
                                             Index held_out_fold, const FeatureLayout& layout,
                                             const RaggedArray<Term>& users) {
  std::vector<double> membership_sums(layout.get_first_token_index());
  double pair_count = 0;
  for (const Index user : make_interruptible_range(users.size())) {
    if (log.user_folds[user] == held_out_fold) continue;
    const auto ad_count = static_cast<double>(std::ssize(log.events.by_user[user]));
    accumulate_memberships(membership_sums, layout, users[user], ad_count);
    pair_count += ad_count;
  }
  for (double& mean : membership_sums) mean /= std::max(pair_count, 1.0);
  return membership_sums;
}

ExposureAffinity::ExposureAffinity(const FeatureLayout& layout,
                                   const std::vector<double>& mean_memberships,
                                   const RaggedArray<Term>& users,
                                   const std::vector<evaluation::Viewer>& viewers)
    : layout_(&layout),
      mean_memberships_(&mean_memberships),
      viewer_count_(static_cast<double>(viewers.size())),
      membership_sums_(mean_memberships.size()) {
  // Prefetches because the viewers' terms are scattered in memory and not yet cached.
  const Index viewer_count = std::ssize(viewers);
  for (const Index i : make_interruptible_range(viewer_count)) {
    __builtin_prefetch(
        &users.offsets[viewers[std::min(i + 2 * kPrefetchDistance, viewer_count - 1)].user]);
    const std::span<const Term> prefetch_terms =
        users[viewers[std::min(i + kPrefetchDistance, viewer_count - 1)].user];
    for (Index line_index = 0; line_index < 3; ++line_index)
      __builtin_prefetch(prefetch_terms.data() + line_index * (std::ssize(prefetch_terms) - 1) / 2);
    accumulate_memberships(membership_sums_, layout, users[viewers[i].user], 1);
  }
}

double ExposureAffinity::compute_segment_affinity(Index feature) const {
  return compute_affinity(membership_sums_[feature], viewer_count_ * (*mean_memberships_)[feature]);
}

float ExposureAffinity::compute_leave_one_out(std::span<const Term> viewer_terms) const {
  double sum = 0;
  for (const auto [feature, sqrt_membership] : viewer_terms) {
    if (!layout_->is_segment(feature)) continue;
    sum += sqrt_membership *
           compute_affinity(membership_sums_[feature] - sqrt_membership * sqrt_membership,
                            (viewer_count_ - 1) * (*mean_memberships_)[feature]);
  }
  return static_cast<float>(sum);
}

}  // namespace adsegment::targeting
