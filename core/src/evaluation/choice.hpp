// Segment selection from a fold's training users. A policy selects either the top-ranked segments
// up to a reach, or one rule's best segment. All policies are scored together, one per SIMD lane.
#pragma once

#include <array>
#include <cstdint>

#include "common/ragged_builders.hpp"
#include "common/simd_vector.hpp"
#include "evaluation/ranking.hpp"
#include "evaluation/selection.hpp"

namespace adsegment::evaluation {

constexpr int kReachCount = 11;
constexpr std::array<double, kReachCount> kReachLevels = {0.05, 0.1, 0.2, 0.3, 0.4, 0.5,
                                                          0.6,  0.7, 0.8, 0.9, 1};
// Index in kReachLevels of the reach that determines best_k and is printed first.
constexpr int kPrimaryReachIndex = 2;

// Reach policies occupy the first kLanes lanes, and rule policies the second kLanes.
constexpr int kPolicyCount = 2 * kLaneCount;
constexpr int get_policy_index(int rule) { return kLaneCount + rule; }

// One value per policy, in storage layout and in SIMD layout.
using PolicyValues = std::array<float, kPolicyCount>;
template <int kWidth>
using PolicyLanes = SimdVector<kWidth, kPolicyCount>;

struct SegmentChoice {
  lda::Label segment;
  // Bit r is set if rule r selected the segment.
  std::uint16_t rule_mask;
  ReachInterval reach_interval;

  // Returns the fraction of the segment that each policy selects, in [0, 1].
  template <int kWidth>
  PolicyLanes<kWidth> compute_weights() const;
};

// One choice per cell, parallel to Cells.
using SegmentChoices = RaggedArray<SegmentChoice>;

// Ranks each ad's segments and applies every rule. Reads only the training counts of `cells`.
SegmentChoices choose_segments(const Cells& cells, const Blocks& blocks, const SegmentPrior& prior,
                               const Context& context);

// Allocates one choice per ad and viewer in `fold`.
MutableRaggedArray<SegmentChoice> reserve_viewer_choices(const FoldedEvents& log, Index fold,
                                                         const Context& context);

// Returns, for each ad and viewer in `fold`, the choice for the viewer's segment in `labels`.
// `choices` must contain that segment for the ad.
SegmentChoices assign_choices_to_viewers(const SegmentChoices& choices, const FoldedEvents& log,
                                         Index fold, const Array<lda::Label>& labels, Index k,
                                         const Context& context);

template <int kWidth>
PolicyLanes<kWidth> SegmentChoice::compute_weights() const {
  using Lanes = SimdVector<kWidth>;
  using One = SimdVector<kWidth, kWidth>;
  // The last limit exceeds 1, so that full reach selects everything despite rounding in the shares.
  static constexpr float kReachLimits[kLaneCount] = {0.05F, 0.1F, 0.2F, 0.3F, 0.4F, 0.5F,
                                                     0.6F,  0.7F, 0.8F, 0.9F, 9};
  static constexpr float kRuleBits[kLaneCount] = {1,  2,   4,   8,   16,   32,
                                                  64, 128, 256, 512, 1024, 2048};
  const auto is_chosen = [mask = int{rule_mask}](const One& rule) {
    const auto bit = __builtin_convertvector(rule.v, typename One::Bits) & mask;
    return One{__builtin_convertvector((bit + 0xffff) >> 16, typename One::Vector)};
  };
  const Lanes covered =
      (Lanes::load(kReachLimits) - reach_interval.start) * (1 / (reach_interval.share + 1e-20F));
  return {clamp_max(clamp_min(covered, 0), 1), map_registers(is_chosen, Lanes::load(kRuleBits))};
}

}  // namespace adsegment::evaluation
