#include "targeting/selected_segments.hpp"

#include <algorithm>
#include <cmath>

#include "adsegment/common/interrupt.hpp"
#include "common/memory.hpp"
#include "common/ragged_builders.hpp"
#include "evaluation/count_cells.hpp"
#include "evaluation/ranking.hpp"
#include "stats/gamma_poisson.hpp"

namespace adsegment::targeting {
namespace {

// Relative tolerance for rounding error in sums of single-precision shares.
constexpr double kReachTolerance = 1e-6;

// Returns the mean and 95% interval of a gamma distribution, clamped to [0, 1], using the
// Wilson-Hilferty approximation.
stats::Estimate estimate_gamma_rate(double mean, double shape) {
  const double variance = 1 / (9 * shape);
  const auto compute_quantile = [&](double z) {
    return std::clamp(mean * std::pow(1 - variance + z * std::sqrt(variance), 3), 0.0, 1.0);
  };
  const double rate = std::min(mean, 1.0);
  return {rate, compute_quantile(-stats::kNormalQuantile975),
          std::max(compute_quantile(stats::kNormalQuantile975), rate)};
}

// Returns the squared coefficient of variation of the cells' true CTRs around the prediction from
// ad and segment. `prior` treats each ad's observed CTR as known and so underestimates it; these
// moments condition on each ad's click count instead.
double estimate_cell_overdispersion(const evaluation::Cells& cells,
                                    const evaluation::SegmentPrior& prior) {
  const auto compute_cell_weight = [&](const evaluation::Cell& cell) {
    return prior.ratios[cell.segment] * cell.get_offset();
  };
  double excess = 0;
  double excess_coefficient = 0;
  for (const Index ad : make_interruptible_range(cells.size())) {
    const auto clicks =
        static_cast<double>(evaluation::compute_training_totals(cells[ad]).counts.clicks);
    if (clicks < 2) continue;
    double total = 0;
    for (const evaluation::Cell& cell : cells[ad]) total += compute_cell_weight(cell);
    double squared_error = 0;
    double squares = 0;
    double cubes = 0;
    for (const evaluation::Cell& cell : cells[ad]) {
      const double share = compute_cell_weight(cell) / total;
      squared_error +=
          std::pow(static_cast<double>(cell.training.clicks) - clicks * share, 2) / clicks;
      squares += share * share;
      cubes += share * share * share;
    }
    excess += squared_error - (1 - squares);
    excess_coefficient += (clicks - 1) * (squares - 2 * cubes + squares * squares);
  }
  return std::max(excess_coefficient > 1e-9 ? excess / excess_coefficient : 0,
                  1 / prior.click_strength);
}

// Estimates a cell's CTR as the ad's CTR times the cell's posterior ratio. The ad's CTR is shrunk
// toward the overall CTR, so that an ad without clicks has a positive estimate.
class CellCtrEstimator {
 public:
  CellCtrEstimator(const evaluation::Cells& cells, const evaluation::SegmentPrior& prior)
      : prior_(&prior),
        overdispersion_(estimate_cell_overdispersion(cells, prior)),
        segment_clicks_(prior.ratios.size()) {
    evaluation::Counts overall_counts;
    for (const evaluation::Cell& cell : cells.items) {
      overall_counts += cell.training;
      segment_clicks_[cell.segment] += static_cast<double>(cell.training.clicks);
    }
    overall_ctr_ = overall_counts.compute_ctr();
    stats::GammaPoisson between_ads;
    for (const Index ad : make_interruptible_range(cells.size())) {
      const evaluation::Counts counts = evaluation::compute_training_totals(cells[ad]).counts;
      between_ads.add(counts.clicks, overall_ctr_ * static_cast<double>(counts.impressions));
    }
    // The prior strength cannot exceed the click count from which `overall_ctr_` is estimated.
    ad_strength_ =
        std::min(between_ads.estimate_shape(), static_cast<double>(overall_counts.clicks));
  }

  stats::Estimate estimate_ctr(const evaluation::Cell& cell, const evaluation::AdTotals& ad) const {
    const double ad_shape = ad_strength_ + static_cast<double>(ad.counts.clicks);
    const double ad_rate =
        ad_shape / (ad_strength_ / overall_ctr_ + static_cast<double>(ad.counts.impressions));
    const double strength = prior_->click_strength;
    const double expected = prior_->ratios[cell.segment] * ad_rate * cell.get_offset();
    // Error in the prior contributes to the variance according to `prior_weight`.
    const double prior_weight = strength / (strength + expected);
    const double relative_variance =
        (prior_weight * strength * overdispersion_ + 1 - prior_weight) /
            (strength + static_cast<double>(cell.training.clicks)) +
        prior_weight * prior_weight * (1 / ad_shape + 1 / (segment_clicks_[cell.segment] + 1));
    return estimate_gamma_rate(ad_rate * prior_->compute_posterior_ratio(cell, ad),
                               1 / relative_variance);
  }

 private:
  const evaluation::SegmentPrior* prior_;
  double overdispersion_;
  std::vector<double> segment_clicks_;
  double overall_ctr_ = 0;
  double ad_strength_ = 0;
};

// Throws if the plan would not fit in memory, assuming each ad selects a share `reach` of the
// segments.
void check_plan_memory(Index ad_count, const evaluation::SegmentPrior& prior, double reach) {
  // Covers a SelectedSegment, its table row, the host's copies of both, and the same for its tiers.
  constexpr Index kBytesPerSelection = 200 * (1 + kTierCount);
  const std::vector<double>& shares = prior.shares.impression_shares;
  const Index used_segment_count =
      std::count_if(shares.begin(), shares.end(), [](double x) { return x > 0; });
  require_memory(ad_count * std::llround(reach * static_cast<double>(used_segment_count)),
                 kBytesPerSelection, "A plan for " + format_count(ad_count, "ad"),
                 "Lower `k` or `reach`, or give fewer ads.");
}

// Returns `cells` with an empty cell for each missing segment, so that those can be selected too.
std::vector<evaluation::Cell> make_dense_cells(std::span<const evaluation::Cell> cells, Index k) {
  std::vector<evaluation::Cell> dense_cells(k + 1);
  for (Index segment = 0; segment <= k; ++segment) {
    dense_cells[segment].segment = static_cast<lda::Label>(segment);
  }
  for (const evaluation::Cell& cell : cells) dense_cells[cell.segment] = cell;
  return dense_cells;
}

}  // namespace

SegmentSelection select_segments(const evaluation::FoldedEvents& log,
                                 const evaluation::FoldedEvents* click_log,
                                 const Array<lda::Label>& labels, Index k, double reach,
                                 const Context& context) {
  const auto fit_cells = [&](const evaluation::FoldedEvents& events) {
    const evaluation::Cells cells =
        evaluation::count_cells(events, labels, k, evaluation::kNoFold, context);
    return std::pair(cells, evaluation::fit_prior(cells, log.blocks, k, context));
  };
  const auto ranked = fit_cells(log);
  const auto clicked = click_log != nullptr ? fit_cells(*click_log) : ranked;
  const evaluation::SegmentPrior& prior = ranked.second;
  check_plan_memory(log.get_ad_count(), prior, reach);
  const CellCtrEstimator ctr_estimator(clicked.first, clicked.second);
  PerWorker<evaluation::SegmentRanker> rankers(context,
                                               [&] { return evaluation::SegmentRanker(prior); });
  using Selection = std::pair<SelectedSegment, double>;
  const auto select_for_ad = [&](Index ad, std::vector<Selection>& out, int worker) {
    const std::vector<evaluation::Cell> cells = make_dense_cells(ranked.first[ad], k);
    const std::vector<evaluation::Cell> click_cells = make_dense_cells(clicked.first[ad], k);
    const std::vector<evaluation::ReachInterval>& intervals = rankers[worker].rank(cells);
    const evaluation::AdTotals totals = evaluation::compute_training_totals(ranked.first[ad]);
    const evaluation::AdTotals click_totals =
        evaluation::compute_training_totals(clicked.first[ad]);
    const Index first_index = std::ssize(out);
    for (const evaluation::Cell& cell : cells) {
      const auto [start, share] = intervals[cell.segment];
      if (share <= 0 || start >= reach * (1 - kReachTolerance)) continue;
      const stats::Estimate ctr =
          ctr_estimator.estimate_ctr(click_cells[cell.segment], click_totals);
      out.push_back(
          {{cell.segment, cell.training, ctr, share}, prior.compute_posterior_ratio(cell, totals)});
    }
    std::ranges::stable_sort(out.begin() + first_index, out.end(), {}, [&](const Selection& entry) {
      return intervals[entry.first.segment].start;
    });
  };
  const RaggedArray<Selection> selections = build_ragged_array<Selection>(
      context, make_even_blocks(log.get_ad_count(), 64), select_for_ad);
  std::vector<SelectedSegment> segments;
  std::vector<double> ratios;
  for (const auto& [segment, ratio] : make_interruptible_range(selections.items)) {
    segments.push_back(segment);
    ratios.push_back(ratio);
  }
  return {{selections.offsets, std::move(segments)}, std::move(ratios)};
}

RaggedArray<SelectedList> select_lists(const ListRanker& ranker, Index ad_count, double reach,
                                       double nominal_reach, const Context& context) {
  const auto select_for_ad = [&](Index ad, std::vector<SelectedList>& out, int /*worker*/) {
    const std::vector<RankedList> lists = ranker.rank_lists(ad);
    const Index first_index = std::ssize(out);
    for (Index list = 0; list < std::ssize(lists); ++list) {
      const auto [start, share] = lists[list].interval;
      if (share <= 0 || start >= nominal_reach * (1 - kReachTolerance)) continue;
      out.push_back({list, lists[list].counts, lists[list].ratio, share * reach / nominal_reach});
    }
    std::ranges::stable_sort(
        out.begin() + first_index, out.end(), {},
        [&](const SelectedList& entry) { return lists[entry.list].interval.start; });
  };
  return build_ragged_array<SelectedList>(context, make_even_blocks(ad_count, 64), select_for_ad);
}

}  // namespace adsegment::targeting
