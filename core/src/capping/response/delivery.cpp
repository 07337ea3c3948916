#include "capping/response/delivery.hpp"

#include <algorithm>
#include <cmath>

#include "adsegment/common/interrupt.hpp"
#include "capping/model/bins.hpp"

namespace adsegment::capping {
namespace {

// Impressions are counted for this long on each side of a view, or for a quarter of a shorter log.
constexpr double kMaxHorizon = 3 * kSecondsPerDay;
constexpr Index kExposureBinCount = 28;
constexpr Index kGapBinCount = 4;
constexpr Index kTimeBinCount = 8;
// Differences in activity between clickers and other users move the ratio by up to this factor.
constexpr double kMaxIndependentRatio = 1.3;
constexpr double kMinZScore = 3;
constexpr Index kMinClickCount = 10;

// A view up to and including its pair's first click.
struct Observation {
  Index stratum;
  double before_count;
  double after_count;
};

struct DeliverySums {
  double weight = 0;
  double before_count = 0;
  double after_count = 0;
};

// Calls `visit(observation, is_clicked)` for each observation of `history`.
template <class Visit>
void for_each_observation(const PairHistory& history, const CalendarRange& range,
                          const Visit& visit) {
  const double span = range.last_time - range.first_time;
  const double horizon = std::min(kMaxHorizon, span / 4);
  const double* times = history.times;
  Index exposure = 1;
  double last_view_time = -kNoCap;
  for (Index row = 0, first = 0, last = 0; row < history.row_count; ++row) {
    if (history.outcomes[row] < kViewed) continue;
    while (times[first] < times[row] - horizon) ++first;
    last = std::max(last, row + 1);
    while (last < history.row_count && times[last] <= times[row] + horizon) ++last;
    // The count would be censored by the limit on sampled rows.
    if (last == kMaxModelRowsPerPair) return;
    const Index exposure_bin = std::min(get_bin_index(exposure++), kExposureBinCount - 1);
    const Index gap_bin =
        (get_gap_level(times[row] - last_view_time) + 1) * (kGapBinCount - 1) / (kGapTermCount - 1);
    // Stored times are not validated, so the bin is clamped. This argument order also clamps NaN.
    const auto time_bin = static_cast<Index>(std::max(
        0.0,
        std::min(kTimeBinCount - 1.0, (times[row] - range.first_time) / span * kTimeBinCount)));
    const Index stratum =
        (exposure_bin * kGapBinCount + std::min(gap_bin, kGapBinCount - 1)) * kTimeBinCount +
        time_bin;
    // Rows with the time of the view count on neither side, since clicks sort last among them.
    const auto [tie_begin, tie_end] =
        (row > 0 && times[row - 1] == times[row]) ||
                (row + 1 < last && times[row + 1] == times[row])
            ? std::equal_range(times + first, times + last, times[row])
            : std::pair(times + row, times + row + 1);
    const bool is_clicked = history.outcomes[row] == kClicked;
    visit(Observation{stratum, static_cast<double>(tie_begin - (times + first)),
                      static_cast<double>(times + last - tie_end)},
          is_clicked);
    if (is_clicked) return;
    last_view_time = times[row];
  }
}

}  // namespace

DeliveryCheck check_delivery(const ResponseSample& sample, const CalendarRange& range) {
  if (range.last_time <= range.first_time) return {};
  std::vector<DeliverySums> strata(kExposureBinCount * kGapBinCount * kTimeBinCount);
  std::vector<Observation> clicks;
  for (const ResponseSample::Pair& pair : make_interruptible_range(sample.pairs)) {
    const double weight = sample.get_weight(pair);
    for_each_observation(sample.get_history(pair), range, [&](Observation view, bool is_clicked) {
      DeliverySums& sums = strata[view.stratum];
      sums.weight += weight;
      sums.before_count += weight * view.before_count;
      sums.after_count += weight * view.after_count;
      if (is_clicked) clicks.push_back(view);
    });
  }

  DeliverySums observed;
  DeliverySums expected;
  for (const Observation& click : clicks) {
    const DeliverySums& sums = strata[click.stratum];
    observed.before_count += click.before_count;
    observed.after_count += click.after_count;
    expected.before_count += sums.before_count / sums.weight;
    expected.after_count += sums.after_count / sums.weight;
  }
  if (std::ssize(clicks) < kMinClickCount || expected.after_count == 0) return {};
  // A pseudo-count gives a ratio of 1 if every click is on a first view, with nothing before it.
  const double before_ratio = (observed.before_count + 1) / (expected.before_count + 1);
  const double after_ratio = observed.after_count / expected.after_count;
  double variance = 0;
  for (const Observation& click : clicks) {
    const DeliverySums& sums = strata[click.stratum];
    const double residual =
        (click.after_count - sums.after_count / sums.weight) / expected.after_count -
        (click.before_count - sums.before_count / sums.weight) / (expected.before_count + 1);
    variance += residual * residual;
  }
  const double ratio = after_ratio / before_ratio;
  const bool is_material = ratio > kMaxIndependentRatio || ratio < 1 / kMaxIndependentRatio;
  const bool is_significant =
      std::abs(after_ratio - before_ratio) > kMinZScore * std::sqrt(variance);
  return {ratio, is_material && is_significant};
}

}  // namespace adsegment::capping
