#include "evaluation/prior.hpp"

#include <algorithm>

namespace adsegment::evaluation {

SegmentTotals sum_segment_totals(const Cells& cells, const Blocks& blocks, Index k,
                                 const Context& context) {
  SegmentTotals totals{std::vector<SegmentTotal>(k + 1)};
  return totals += sum_blocks(context, blocks, [&](Block block, int /*worker*/) {
           SegmentTotals partial_sum{std::vector<SegmentTotal>(k + 1)};
           for (Index ad = block.begin; ad < block.end; ++ad) {
             const AdTotals ad_totals = compute_training_totals(cells[ad]);
             for (const Cell& cell : cells[ad])
               partial_sum.elements[cell.segment] +=
                   {cell.training, ad_totals.compute_expected_clicks(cell)};
           }
           return partial_sum;
         });
}

SegmentPrior make_prior(const SegmentTotals& totals) {
  const std::vector<SegmentTotal>& segments = totals.elements;
  SegmentTotal overall;
  stats::GammaPoisson between_segments;
  for (const auto& segment : segments) {
    overall += segment;
    between_segments.add(segment.counts.clicks, segment.expected_clicks);
  }
  const double strength = between_segments.estimate_shape();
  SegmentPrior prior;
  const double impressions = std::max(static_cast<double>(overall.counts.impressions), 1.0);
  for (const auto& segment : segments) {
    prior.ratios.push_back((strength + static_cast<double>(segment.counts.clicks)) /
                           (strength + segment.expected_clicks));
    prior.shares.impression_shares.push_back(static_cast<double>(segment.counts.impressions) /
                                             impressions);
  }
  return prior;
}

Dispersion measure_dispersion(const Cells& cells, const Blocks& blocks, const SegmentPrior& prior,
                              const Context& context) {
  const double squared_share_sum = prior.shares.sum_squared_shares();
  return sum_blocks(context, blocks, [&](Block block, int /*worker*/) {
    Dispersion partial_sum;
    for (Index ad = block.begin; ad < block.end; ++ad) {
      const AdTotals totals = compute_training_totals(cells[ad]);
      partial_sum.share_overdispersion +=
          compute_share_overdispersion(prior.shares, squared_share_sum, cells[ad], totals);
      for (const Cell& cell : cells[ad]) {
        partial_sum.clicks.add(cell.training.clicks,
                               prior.ratios[cell.segment] * totals.compute_expected_clicks(cell));
      }
    }
    return partial_sum;
  });
}

void SegmentPrior::fit_strengths(const Dispersion& dispersion) {
  shares.strength = dispersion.share_overdispersion.estimate_strength();
  click_strength = dispersion.clicks.estimate_shape();
}

SegmentPrior fit_prior(const Cells& cells, const Blocks& blocks, Index k, const Context& context) {
  SegmentPrior prior = make_prior(sum_segment_totals(cells, blocks, k, context));
  prior.fit_strengths(measure_dispersion(cells, blocks, prior, context));
  return prior;
}

}  // namespace adsegment::evaluation
