#include "evaluation/detail_sums.hpp"

#include <algorithm>
#include <cmath>

#include "evaluation/detail_baselines.hpp"

namespace adsegment::evaluation {
namespace {

// One detail's value of a measure, and its residual against the mean of its group.
struct Residual {
  double value = 0;
  // (value - s * total) / (1 - S), and that divided by sqrt(1 - s).
  double unbiased = 0;
  double leverage_corrected = 0;
};

// Returns zeros if the group has fewer than two users.
Residual compute_residual(const FoldedEvents& log, Index fold, Index detail_index, int measure) {
  constexpr std::array<Period, kMeasureCount> kPeriods = {kWholePeriod, kWholePeriod, kFirstHalf,
                                                          kSecondHalf};
  const Period period = kPeriods[measure];
  const GroupTotals own = get_period_totals(log.events.details.by_user.items[detail_index], period);
  const GroupTotals& group =
      log.baselines
          ->totals[log.baselines->get_group_index(log.detail_pairs[detail_index], fold, period)];
  if (own.impressions == 0 || own.impressions == group.impressions) return {};
  const auto member = measure == kCostMeasure ? &GroupTotals::cost : &GroupTotals::clicks;
  const double share = own.impressions / group.impressions;
  const double unbiased = (own.*member - share * group.*member) /
                          (1 - group.squared_impressions / (group.impressions * group.impressions));
  return {own.*member, unbiased, unbiased / std::sqrt(1 - share)};
}

// Calls `visit(detail index, weights, mean weights)` for each detail of `user` whose ad has at
// least two users in the fold. Advances `cursors` (see find_choice_cursors()).
template <class Visit>
void for_each_weighted_detail(const UserMomentPass& pass, Code user, Index* cursors,
                              const Visit& visit) {
  const FoldedEvents& log = *pass.log;
  const RaggedArray<audience::ExposureDetail>& details = log.events.details.by_user;
  std::int32_t exposure_index = -1;
  Index choice_index = 0;
  for (Index i = details.offsets[user]; i < details.offsets[user + 1]; ++i) {
    const Code ad = log.events.by_user[user][details.items[i].exposure_index].ad;
    if (details.items[i].exposure_index != exposure_index) choice_index = cursors[ad]++;
    exposure_index = details.items[i].exposure_index;
    if (log.totals[log.get_group_index(ad, pass.fold)].bias_divisor == 0) continue;
    PolicyValues weights;
    pass.choices.items[choice_index].compute_weights<kMinRegisterWidth>().store(weights.data());
    visit(i, weights, pass.mean_weights[ad]);
  }
}

// Returns the number of leading policies for which each measure is needed.
std::array<int, kMeasureCount> count_measured_policies(const audience::EventSchema& schema) {
  const int cost_count = schema.has_cost ? kReachCount : 0;
  const int half_count = schema.has_halves() ? kReachCount : 0;
  return {schema.has_strata ? kPolicyCount : cost_count, cost_count, half_count, half_count};
}

// One user's d and o of one measure, by policy.
struct UserTerms {
  std::array<double, kPolicyCount> d;
  std::array<double, kPolicyCount> o;
};

void add_user_details(const UserMomentPass& pass, Code user, Index* cursors, DetailSums& sums) {
  const audience::EventSchema& schema = pass.log->baselines->schema;
  const std::array<int, kMeasureCount> policy_counts = count_measured_policies(schema);
  std::array<UserTerms, kMeasureCount> terms{};
  for_each_weighted_detail(
      pass, user, cursors, [&](Index i, const PolicyValues& weights, const PolicyValues& means) {
        for (int measure = 0; measure < kMeasureCount; ++measure) {
          if (policy_counts[measure] == 0) continue;
          const Residual residual = compute_residual(*pass.log, pass.fold, i, measure);
          if (residual.value == 0 && residual.unbiased == 0) continue;
          for (int policy = 0; policy < policy_counts[measure]; ++policy) {
            // A group's residuals sum to 0, so centring by the ad's mean weight leaves D unchanged.
            const double centred = double{weights[policy]} - means[policy];
            sums.by_policy[policy].measures[measure].incremental += centred * residual.unbiased;
            terms[measure].d[policy] += centred * residual.leverage_corrected;
            terms[measure].o[policy] += weights[policy] * residual.value;
          }
        }
      });
  for (int measure = 0; measure < kMeasureCount; ++measure) {
    const auto& [d, o] = terms[measure];
    for (int policy = 0; policy < policy_counts[measure]; ++policy) {
      MeasureSums& measure_sums = sums.by_policy[policy].measures[measure];
      measure_sums.selected += o[policy];
      measure_sums.sum_dd += d[policy] * d[policy];
      measure_sums.sum_do += d[policy] * o[policy];
      measure_sums.sum_oo += o[policy] * o[policy];
    }
  }
  const UserTerms& clicks = terms[kClickMeasure];
  const UserTerms& cost = terms[kCostMeasure];
  for (int policy = 0; policy < policy_counts[kCostMeasure]; ++policy) {
    std::array<double, 4>& products = sums.by_policy[policy].cross_products;
    products[0] += clicks.d[policy] * cost.d[policy];
    products[1] += clicks.d[policy] * cost.o[policy];
    products[2] += clicks.o[policy] * cost.d[policy];
    products[3] += clicks.o[policy] * cost.o[policy];
  }
  const int policy = pass.users->policy;
  if (schema.has_strata) pass.users->clicks.set(user, clicks.d[policy], clicks.o[policy]);
  if (schema.has_cost) pass.users->cost.set(user, cost.d[policy], cost.o[policy]);
}

// log(1 + L) of one measure. A user's influence on it is `d_weight` * d + `o_weight` * o.
struct LogRatio {
  double value = kMissing;
  double d_weight = 0;
  double o_weight = 0;
  double variance = 0;

  explicit LogRatio(const MeasureSums& sums) {
    const double baseline = sums.selected - sums.incremental;
    if (baseline <= 0 || sums.selected <= 0) return;
    value = std::log(sums.selected / baseline);
    d_weight = 1 / baseline;
    o_weight = 1 / sums.selected - 1 / baseline;
    variance = d_weight * d_weight * sums.sum_dd + 2 * d_weight * o_weight * sums.sum_do +
               o_weight * o_weight * sums.sum_oo;
  }
};

stats::Estimate estimate_change(double log_ratio, double variance, const UserMoments& moments,
                                Index fold_count) {
  if (is_missing(log_ratio)) return {};
  variance = std::max(variance, 0.0);
  const double margin =
      stats::kNormalQuantile975 *
      std::sqrt(variance * compute_variance_inflation(log_ratio, variance, moments, fold_count));
  return {std::expm1(log_ratio), std::expm1(log_ratio - margin), std::expm1(log_ratio + margin)};
}

}  // namespace

DetailSums& DetailSums::operator+=(const DetailSums& other) {
  for (int policy = 0; policy < kPolicyCount; ++policy) {
    PolicyDetailSums& sums = by_policy[policy];
    for (int measure = 0; measure < kMeasureCount; ++measure) {
      const MeasureSums& addend = other.by_policy[policy].measures[measure];
      sums.measures[measure].selected += addend.selected;
      sums.measures[measure].incremental += addend.incremental;
      sums.measures[measure].sum_dd += addend.sum_dd;
      sums.measures[measure].sum_do += addend.sum_do;
      sums.measures[measure].sum_oo += addend.sum_oo;
    }
    std::ranges::transform(sums.cross_products, other.by_policy[policy].cross_products,
                           sums.cross_products.begin(), std::plus<>());
  }
  return *this;
}

DetailSums compute_detail_sums(const UserMomentPass& pass, const Context& context) {
  // Each block finds a cursor for every ad, so the block count is bounded.
  constexpr Index kMaxBlockCount = 32;
  constexpr Index kMinBlockSize = 4'096;
  const std::span<const Code> users = pass.log->users_by_fold[pass.fold];
  const Blocks blocks =
      make_even_blocks(std::ssize(users), std::ssize(users) / kMaxBlockCount + kMinBlockSize);
  return sum_blocks(context, blocks, [&](Block block, int /*worker*/) {
    std::vector<Index> cursors = pass.find_choice_cursors(users[block.begin]);
    DetailSums sums;
    for (Index i = block.begin; i < block.end; ++i) {
      if (i % kMinBlockSize == 0) context.poll();
      add_user_details(pass, users[i], cursors.data(), sums);
    }
    return sums;
  });
}

void add_stratified_ad_lifts(const UserMomentPass& pass, int policy, std::span<LiftSums> by_ad) {
  const FoldedEvents& log = *pass.log;
  std::vector<Index> cursors = pass.find_choice_cursors(0);
  const auto add_detail = [&](Index i, const PolicyValues& weights, const PolicyValues& means) {
    const Residual residual = compute_residual(log, pass.fold, i, kClickMeasure);
    const double incremental = (double{weights[policy]} - means[policy]) * residual.unbiased;
    by_ad[log.baselines->offsets.index.get_ad(log.detail_pairs[i])] +=
        {0, 0, incremental, weights[policy] * residual.value - incremental};
  };
  const std::span<const Code> users = log.users_by_fold[pass.fold];
  for (const Code user : make_interruptible_range(users)) {
    for_each_weighted_detail(pass, user, cursors.data(), add_detail);
  }
}

DetailGains estimate_detail_gains(const PolicyDetailSums& sums, const UserMoments& moments,
                                  Index fold_count) {
  const LogRatio clicks(sums.measures[kClickMeasure]);
  const LogRatio cost(sums.measures[kCostMeasure]);
  const auto& [dd, d_o, od, oo] = sums.cross_products;
  const double covariance = clicks.d_weight * (cost.d_weight * dd + cost.o_weight * d_o) +
                            clicks.o_weight * (cost.d_weight * od + cost.o_weight * oo);
  const auto estimate_half = [&](Measure half) {
    return estimate_lift(sums.measures[half].to_lift_sums(),
                         sums.measures[half].replace_products(moments), fold_count);
  };
  return {estimate_change(cost.value, cost.variance, moments, fold_count),
          estimate_change(cost.value - clicks.value,
                          cost.variance + clicks.variance - 2 * covariance, moments, fold_count),
          estimate_half(kFirstHalfMeasure), estimate_half(kSecondHalfMeasure)};
}

}  // namespace adsegment::evaluation
