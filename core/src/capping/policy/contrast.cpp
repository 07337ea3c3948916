#include "capping/policy/contrast.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "stats/poisson_bounds.hpp"

namespace adsegment::capping {
namespace {

enum Side : std::uint8_t { kBefore, kAfter, kSideCount };
enum Measure : std::uint8_t { kReach, kImpressions, kClicks, kRevenue, kCost, kMeasureCount };
constexpr int kQuantityCount = int{kSideCount} * int{kMeasureCount};
// One number for each measure on each side.
using Quantities = std::array<double, kQuantityCount>;

constexpr int get_quantity_index(int side, Measure measure) {
  return side * kMeasureCount + measure;
}

// Additive over users. The second moments give the variance of any linear combination.
struct ContrastSum {
  std::array<PairResult, kSideCount> sides;
  LoggedTotals logged;
  Quantities sums{};
  std::array<Quantities, kQuantityCount> products{};
  // Each quantity times the user's influence on the click model.
  std::array<Sensitivity, kQuantityCount> influences{};
  Index user_count = 0;

  ContrastSum& operator+=(const ContrastSum& other) {
    for (int side = 0; side < kSideCount; ++side) {
      sides[side].totals += other.sides[side].totals;
      sides[side].sensitivities.add_scaled(other.sides[side].sensitivities, 1);
    }
    logged += other.logged;
    add_scaled(sums, other.sums, 1);
    for (int i = 0; i < kQuantityCount; ++i) {
      add_scaled(products[i], other.products[i], 1);
      add_scaled(influences[i], other.influences[i], 1);
    }
    user_count += other.user_count;
    return *this;
  }
};

// `caps` has the cap of each pair on each side. A side with no caps is served as logged.
void add_contrast_user(ContrastSum& sum, PairReplay& pair_replay, std::span<const Code> pairs,
                       const std::array<Array<double>, kSideCount>& caps) {
  std::array<Totals, kSideCount> totals;
  Sensitivity influence{};
  bool has_influence = false;
  PairResult result;
  for (const Code pair : pairs) {
    pair_replay.load_pair(pair);
    sum.logged += pair_replay.get_logged();
    has_influence = pair_replay.add_influence(influence) || has_influence;
    for (int side = 0; side < kSideCount; ++side) {
      if (caps[side].empty()) {
        totals[side] += pair_replay.get_logged().totals;
        continue;
      }
      const bool is_repeated =
          side == kAfter && !caps[kBefore].empty() && caps[kBefore][pair] == caps[kAfter][pair];
      if (!is_repeated) pair_replay.serve_pair(caps[side][pair], result);
      totals[side] += result.totals;
      if (pair_replay.is_weighted())
        sum.sides[side].sensitivities.add_scaled(result.sensitivities, 1);
    }
  }
  Quantities quantities{};
  for (int side = 0; side < kSideCount; ++side) {
    const Totals& user = totals[side];
    sum.sides[side].totals += user;
    const std::array measures{std::min(user.impressions, 1.0), user.impressions, user.clicks,
                              user.revenue, user.cost};
    std::copy(measures.begin(), measures.end(), &quantities[get_quantity_index(side, kReach)]);
  }
  add_scaled(sum.sums, quantities, 1);
  for (int i = 0; i < kQuantityCount; ++i) {
    if (quantities[i] == 0) continue;
    add_scaled(sum.products[i], quantities, quantities[i]);
    if (has_influence) add_scaled(sum.influences[i], influence, quantities[i]);
  }
  ++sum.user_count;
}

Array<double> predict_fold_caps(const std::vector<Policy>& policies, const ImpressionLog& log,
                                std::uint64_t seed, const Context& context) {
  std::vector<Array<double>> fold_caps;
  fold_caps.reserve(policies.size());
  for (const Policy& policy : policies) fold_caps.push_back(predict_caps(policy, log, context));
  if (fold_caps.size() < 2) return fold_caps.empty() ? Array<double>() : fold_caps[0];
  const Array<Code> folds = assign_pair_folds(log, seed);
  Buffer<double> caps(log.get_pair_count());
  for (Index pair = 0; pair < std::ssize(caps); ++pair) caps[pair] = fold_caps[folds[pair]][pair];
  return caps;
}

KeyedSums<ContrastSum> sum_partition_contrast(const ImpressionLog& log, const Contrast& contrast,
                                              const ReplayOptions& options, const Encodings& by,
                                              const Context& context) {
  const ReplayContext replay(log, options, context);
  const std::array caps{predict_fold_caps(contrast.before, log, contrast.seed, context),
                        predict_fold_caps(contrast.after, log, contrast.seed, context)};
  const Profiles groups = find_profiles(log, by, context);
  PerWorker<PairReplay> pair_replays(context, [&] { return PairReplay(replay); });
  const auto add_user = [&](ContrastSum& sum, std::span<const Code> pairs, int worker) {
    add_contrast_user(sum, pair_replays[worker], pairs, caps);
  };
  return {groups.keys, sum_over_users<ContrastSum>(replay, groups.grouping, context, add_user)};
}

class ContrastEstimator {
 public:
  ContrastEstimator(const ContrastSum& sum, const ReplayOptions& options, bool is_single_campaign)
      : sum_(&sum), estimator_(sum.user_count, options, is_single_campaign) {}

  CampaignResult estimate_result(bool is_before_logged) const {
    // The bounds for few clicks need the clicks that `after` loses, so `before` must have them all.
    MarginExcess gain_excess;
    MarginExcess click_excess;
    if (is_before_logged) {
      const Totals& served = sum_->sides[kAfter].totals;
      const Totals& logged = sum_->logged.totals;
      if (served.impressions < logged.impressions) {
        gain_excess = compute_change_excess(served, logged, sum_->logged.get_tail_value());
        click_excess = compute_change_excess(to_unit_values(served), to_unit_values(logged), 1);
      }
    }
    CampaignResult result;
    result.before = estimate_delivery(kBefore);
    result.after = estimate_delivery(kAfter);
    result.spend_saved = estimate_change({{kCost, -1}}, {});
    result.clicks_lost = estimate_change({{kClicks, -1}}, {click_excess.upper, click_excess.lower});
    result.gain = estimate_change({{kRevenue, 1}, {kCost, -1}}, gain_excess);
    return result;
  }

 private:
  struct Term {
    int index;
    double weight;
  };
  using Combination = std::vector<Term>;

  static Totals to_unit_values(Totals totals) {
    totals.raw_revenue = totals.value_squares = totals.raw_clicks;
    totals.revenue = totals.clicks;
    return totals;
  }

  double compute_sum(const Combination& combination) const {
    double sum = 0;
    for (const Term& term : combination) sum += term.weight * sum_->sums[term.index];
    return sum;
  }

  double compute_variance(const Combination& combination) const {
    double squares = 0;
    Sensitivity click_sensitivity{};
    Sensitivity cost_sensitivity{};
    Sensitivity cross_products{};
    for (const auto& [index, weight] : combination) {
      for (const Term& other : combination) {
        squares += weight * other.weight * sum_->products[index][other.index];
      }
      add_scaled(cross_products, sum_->influences[index], weight);
      const Sensitivities& sensitivities = sum_->sides[index / kMeasureCount].sensitivities;
      const int measure = index % kMeasureCount;
      if (measure == kClicks) add_scaled(click_sensitivity, sensitivities.clicks, weight);
      if (measure == kRevenue) add_scaled(click_sensitivity, sensitivities.revenue, weight);
      if (measure == kCost) add_scaled(cost_sensitivity, sensitivities.cost, weight);
    }
    return estimator_.compute_sum_variance(compute_sum(combination), squares) +
           estimator_.compute_model_variance(click_sensitivity, cost_sensitivity, cross_products);
  }

  // Estimates the weighted sum of `measures` after, minus that before. Each index is a Measure.
  stats::Estimate estimate_change(const Combination& measures, MarginExcess excess) const {
    Combination change;
    double value = 0;
    for (const auto& [measure, weight] : measures) {
      const Combination difference{{kMeasureCount + measure, weight}, {measure, -weight}};
      value += compute_sum(difference);
      change.insert(change.end(), difference.begin(), difference.end());
    }
    const auto is_unchanged = [&](int i) { return sum_->sums[i] == sum_->sums[kMeasureCount + i]; };
    if (is_unchanged(kImpressions) && value == 0) return estimator_.make_estimate(0, 0);
    return estimator_.make_estimate(value, compute_variance(change), excess);
  }

  // The interval is symmetric on a log scale, apart from `log_excess`.
  stats::Estimate estimate_ratio(Side side, Measure numerator, Measure denominator,
                                 MarginExcess log_excess) const {
    const int top = get_quantity_index(side, numerator);
    const int bottom = get_quantity_index(side, denominator);
    if (!(sum_->sums[bottom] > 0)) return {};
    const double ratio = sum_->sums[top] / sum_->sums[bottom];
    if (!(ratio > 0)) return {ratio, ratio, ratio};
    const stats::Estimate log_ratio = estimator_.make_estimate(
        0, compute_variance({{top, 1 / sum_->sums[top]}, {bottom, -1 / sum_->sums[bottom]}}),
        log_excess);
    return {ratio, ratio * std::exp(log_ratio.lower), ratio * std::exp(log_ratio.upper)};
  }

  CampaignDelivery estimate_delivery(Side side) const {
    const Totals& totals = sum_->sides[side].totals;
    // With few clicks the true number may be far lower, and the CPC far higher.
    const double click_count = std::max(totals.raw_clicks, 1.0);
    const double log_margin =
        std::log(click_count / stats::compute_poisson_lower_bound(click_count));
    const double excess =
        log_margin * log_margin - std::pow(stats::kNormalQuantile975, 2) / click_count;
    return {sum_->sums[get_quantity_index(side, kReach)],
            totals.impressions,
            totals.clicks,
            totals.cost,
            estimate_ratio(side, kImpressions, kReach, {}),
            estimate_ratio(side, kCost, kClicks, {0, std::max(0.0, excess)})};
  }

  const ContrastSum* sum_;
  IntervalEstimator estimator_;
};

}  // namespace

std::vector<CampaignResult> replay_contrast(const PartitionedLog& log, const Contrast& contrast,
                                            const ReplayOptions& options, const Encodings& by,
                                            const Context& context) {
  const KeyedSums<ContrastSum> groups =
      partition::reduce_partitions<"capping.sum_partition_contrast", sum_partition_contrast>(
          context, log.partitions, contrast, options, by);
  std::vector<CampaignResult> results;
  for (const ContrastSum& sum : make_interruptible_range(groups.sums)) {
    results.push_back(
        ContrastEstimator(sum, options, !by.empty()).estimate_result(contrast.before.empty()));
  }
  return results;
}

}  // namespace adsegment::capping
