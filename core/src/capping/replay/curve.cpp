#include "capping/replay/curve.hpp"

#include <algorithm>

#include "adsegment/common/interrupt.hpp"
#include "capping/replay/result_table.hpp"
#include "capping/replay/window_curve.hpp"
#include "common/memory.hpp"

namespace adsegment::capping {
namespace {

constexpr Index kIncrementCount = kMaxCurveCap + 2;
constexpr Index kCapsPerInterruptCheck = 64;

// Adds users to a ReplaySum one at a time, by the fastest method that is valid for each pair.
class CurveAccumulator {
 public:
  explicit CurveAccumulator(const ReplayContext& replay)
      : replay_(&replay), pair_replay_(replay), window_curve_(replay) {}

  void add_user(ReplaySum& sum, std::span<const Code> pairs) {
    const CountingOptions& counting = replay_->options->counting;
    for (const Code pair : pairs) {
      pair_replay_.load_pair(pair);
      user_.add_logged_pair(pair_replay_);
      if (pair_replay_.is_weighted() && counting.serves_prefix()) {
        add_nested_caps<true>(pair);
      } else if (!pair_replay_.is_weighted() && replay_->counter.has_nested_caps()) {
        add_nested_caps<false>(pair);
      } else if (pair_replay_.is_weighted() || pair_replay_.has_click() ||
                 counting.has_fixed_limits()) {
        add_each_cap();
      } else {
        add_window_caps(pair);
      }
    }
    user_.flush_user(sum);
  }

 private:
  // One pass per imputation: each impression is added to the smallest cap that serves it.
  template <bool kIsWeighted>
  void add_nested_caps(Index pair) {
    const Imputations& imputations = pair_replay_.get_imputations();
    const Index first_scored_row = pair_replay_.get_first_scored_row();
    const Block rows = replay_->get_log().get_row_range(pair);
    const Code campaign = replay_->get_log().pairs.items[pair];
    const Prices& prices = replay_->prices;
    // Earlier views change only a lifetime count.
    const Index pass_count = replay_->options->counting.serves_prefix() ? imputations.count : 1;
    const double share = 1 / static_cast<double>(pass_count);
    for (Index pass = 0; pass < pass_count; ++pass) {
      const PairStart start =
          replay_->make_pair_start(first_scored_row, imputations.view_counts[pass]);
      const Index capacity = get_increment_index(start.earlier_count + rows.end - rows.begin) + 1;
      Totals* increments = user_.reserve_totals(capacity);
      // NOLINTNEXTLINE(misc-const-correctness): written only if `kIsWeighted`.
      Sensitivities* sensitivities = kIsWeighted ? user_.reserve_sensitivities(capacity) : nullptr;
      Index max_index = 0;
      replay_->counter.for_each_impression(pair, start, [&](const ImpressionState& state) {
        if (state.row < first_scored_row) return;
        const Index index = get_increment_index(state.min_serving_cap);
        max_index = std::max(max_index, index);
        Totals& totals = increments[index];
        if constexpr (kIsWeighted) {
          pair_replay_.add_weighted_row(totals, sensitivities[index], state.row, state.exposure,
                                        share);
        } else {
          const double cost = share * prices.get_cost(state.row, campaign);
          totals.impressions += share;
          totals.views += share * static_cast<int>(state.outcome >= kViewed);
          totals.raw_cost += cost;
          totals.cost += cost;
          if (state.outcome != kClicked) return;
          const double value = prices.get_value(state.row, campaign);
          totals.add_scaled({0, 0, 0, 0, 1, 1, value, value, value * value}, share);
        }
      });
      user_.mark_used(max_index + 1);
    }
  }

  // One simulation of the ad server per cap.
  void add_each_cap() {
    PairResult uncapped;
    const Index last_index = get_increment_index(pair_replay_.serve_pair(kNoCap, uncapped));
    Totals* increments = user_.reserve_totals(last_index + 1);
    Sensitivities* sensitivities =
        pair_replay_.is_weighted() ? user_.reserve_sensitivities(last_index + 1) : nullptr;
    PairResult previous;
    for (Index cap = 1; cap <= last_index; ++cap) {
      PairResult current = uncapped;
      if (cap < last_index) pair_replay_.serve_pair(static_cast<double>(cap), current);
      PairResult change = current;
      change.totals.add_scaled(previous.totals, -1);
      increments[cap] += change.totals;
      if (sensitivities != nullptr) {
        change.sensitivities.add_scaled(previous.sensitivities, -1);
        sensitivities[cap].add_scaled(change.sensitivities, 1);
      }
      previous = current;
    }
    user_.mark_used(last_index + 1);
  }

  void add_window_caps(Index pair) {
    const Totals& logged = pair_replay_.get_logged().totals;
    const Block rows = replay_->get_log().get_row_range(pair);
    Totals* increments = user_.reserve_totals(get_increment_index(rows.end - rows.begin) + 1);
    window_curve_.load_pair(pair, pair_replay_.get_first_scored_row());
    Totals previous;
    Index cap = 1;
    for (; previous.impressions < logged.impressions; ++cap) {
      if (cap % kCapsPerInterruptCheck == 0) check_interrupt();
      const Totals current = cap + 1 < kIncrementCount ? window_curve_.serve_pair(cap) : logged;
      increments[cap].impressions += current.impressions - previous.impressions;
      increments[cap].views += current.views - previous.views;
      increments[cap].raw_cost += current.cost - previous.cost;
      increments[cap].cost += current.cost - previous.cost;
      previous = current;
    }
    user_.mark_used(cap);
  }

  const ReplayContext* replay_;
  PairReplay pair_replay_;
  WindowCurve window_curve_;
  UserSum user_;
};

// Returns the highest cap whose increment in `sum` has impressions or clicks, or -1 if there is
// none.
Index find_last_effective_cap(const ReplaySum& sum) {
  const auto is_nonzero = [](const CapSum& increment) {
    return increment.totals.impressions != 0 || increment.totals.clicks != 0;
  };
  const auto& increments = sum.increments;
  return increments.rend() - std::find_if(increments.rbegin(), increments.rend(), is_nonzero) - 1;
}

KeyedSums<ReplaySum> accumulate_partition_curves(const ImpressionLog& log,
                                                 const ReplayOptions& options, const Breakdown& by,
                                                 const Context& context) {
  const ReplayContext replay(log, options, context);
  const KeyedGroups groups = by.group_pairs(log, context);
  PerWorker<CurveAccumulator> accumulators(context, [&] { return CurveAccumulator(replay); });
  const auto add_user = [&](ReplaySum& sum, std::span<const Code> pairs, int worker) {
    accumulators[worker].add_user(sum, pairs);
  };
  return {groups.keys, sum_over_users<ReplaySum>(replay, groups.grouping, context, add_user)};
}

}  // namespace

KeyedSums<ReplaySum> accumulate_curves(const PartitionedLog& log, const ReplayOptions& options,
                                       const Breakdown& by, const Context& context) {
  return partition::reduce_partitions<"capping.accumulate_partition_curves",
                                      accumulate_partition_curves>(context, log.partitions, options,
                                                                   by);
}

Features Curves::expand_labels(const Features& group_labels) const {
  Features labels;
  for (const Feature& label : group_labels) {
    labels.push_back(label.take_rows({groups.data(), groups.data() + groups.size()}));
  }
  return labels;
}

void require_curve_memory(Index row_count) {
  constexpr Index kBytesPerRow = 400;
  require_memory(row_count, kBytesPerRow, "Curves of " + format_count(row_count, "row"),
                 "Give `by` a feature with fewer values.");
}

Curves finalize_curves(const std::vector<ReplaySum>& sums, const ReplayOptions& options,
                       const Breakdown& by) {
  Index row_count = 0;
  for (const ReplaySum& sum : sums) row_count += find_last_effective_cap(sum) + 1;
  require_curve_memory(row_count);
  const bool is_by_campaign = by.has_campaign();
  Curves curves;
  for (Index group = 0; group < std::ssize(sums); ++group) {
    check_interrupt();
    const ReplaySum& sum = sums[group];
    const IntervalEstimator estimator(sum.user_count, options, is_by_campaign);
    // Fixed caps can block every impression of a group, which then has only the row for kNoCap.
    const Index last_cap = find_last_effective_cap(sum);
    CapSum cumulative;
    ModelErrorSum model_error;
    const auto add_row = [&](double cap) {
      curves.groups.push_back(group);
      curves.caps.push_back(cap);
      curves.rows.push_back(estimator.estimate_result(cumulative, model_error, sum));
    };
    for (Index cap = 0; cap < std::ssize(sum.increments); ++cap) {
      cumulative += sum.increments[cap];
      if (cap < std::ssize(sum.model_increments)) model_error += sum.model_increments[cap];
      if (cap >= 1 && cap <= std::min(last_cap, kMaxCurveCap)) add_row(static_cast<double>(cap));
    }
    if (last_cap >= 1 || sum.user_count > 0) add_row(kNoCap);
  }
  return curves;
}

Table make_curve_table(const Curves& curves, const Features& group_labels,
                       const ReplayOptions& options) {
  return make_replay_table(curves.expand_labels(group_labels),
                           Table().add_column("cap", curves.caps), curves.rows, options);
}

}  // namespace adsegment::capping
