#include "capping/response/earlier_views.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "capping/window/duration.hpp"
#include "common/hash.hpp"
#include "common/random.hpp"

namespace adsegment::capping {
namespace {

// A longer pause between impressions begins a new session.
constexpr double kSessionTimeout = kSecondsPerHour / 2;
// Above these limits the posterior is narrow on a log scale, and its mean is the only imputation.
constexpr Index kMaxModelledSessions = 64;
constexpr double kMaxModelledViews = 300;
constexpr double kMaxImputedViews = 1e6;
constexpr Index kRateCount = 40;
constexpr int kEmIterationCount = 300;

// Returns the grid of session rates per logged time: from 0.05 to 100, evenly spaced in logs.
const std::array<double, kRateCount>& get_session_rates() {
  static const auto rates = [] {
    std::array<double, kRateCount> grid{};
    for (Index i = 0; i < kRateCount; ++i) {
      grid[i] = 0.05 * std::pow(2'000, static_cast<double>(i) / (kRateCount - 1));
    }
    return grid;
  }();
  return rates;
}

// Additive over pairs. All members are integer sums.
struct SessionSums {
  std::array<Index, kMaxModelledSessions + 1> pair_counts{};
  Index session_count = 0;
  Index viewed_session_count = 0;
  Index impression_count = 0;
  Index view_count = 0;
  Index view_squares = 0;

  SessionSums& operator+=(const SessionSums& other) {
    for (Index i = 0; i <= kMaxModelledSessions; ++i) pair_counts[i] += other.pair_counts[i];
    session_count += other.session_count;
    viewed_session_count += other.viewed_session_count;
    impression_count += other.impression_count;
    view_count += other.view_count;
    view_squares += other.view_squares;
    return *this;
  }

  void add_pair(const ImpressionLog& log, Index pair) {
    const Block rows = log.get_row_range(pair);
    const Index initial_session_count = session_count;
    Index session_views = 0;
    for (Index row = rows.begin; row < rows.end; ++row) {
      session_views += log.outcomes.items[row] >= kViewed ? 1 : 0;
      if (row + 1 < rows.end && log.times[row + 1] - log.times[row] <= kSessionTimeout) continue;
      ++session_count;
      viewed_session_count += session_views > 0 ? 1 : 0;
      view_count += session_views;
      view_squares += session_views * session_views;
      session_views = 0;
    }
    impression_count += rows.end - rows.begin;
    const Index pair_sessions = session_count - initial_session_count;
    if (pair_sessions <= kMaxModelledSessions) ++pair_counts[pair_sessions];
  }
};

SessionSums sum_partition_sessions(const ImpressionLog& log, const Dictionary& campaigns,
                                   const std::vector<double>& unlogged_ratios,
                                   const Context& context) {
  const std::vector<Code> codes = campaigns.find_codes(log.campaigns);
  return sum_blocks(context, log.outcomes.make_blocks(), [&](Block pairs, int /*worker*/) {
    SessionSums sums;
    for (Index pair = pairs.begin; pair < pairs.end; ++pair) {
      if (unlogged_ratios[codes[log.pairs.items[pair]]] > 0) sums.add_pair(log, pair);
    }
    return sums;
  });
}

// Fits a mixture of zero-truncated Poisson distributions by EM, since a pair with no session is
// not in the log. Returns the posterior over the rates for each session count.
std::vector<double> fit_rate_posteriors(const SessionSums& sums) {
  const auto& rates = get_session_rates();
  std::vector<double> likelihoods(kMaxModelledSessions * kRateCount);
  for (Index i = 0; i < kRateCount; ++i) {
    double probability = 1 / std::expm1(rates[i]);
    for (Index count = 1; count <= kMaxModelledSessions; ++count) {
      probability *= rates[i] / static_cast<double>(count);
      likelihoods[(count - 1) * kRateCount + i] = probability;
    }
  }
  std::vector<double> posteriors(likelihoods.size());
  std::vector<double> prior(kRateCount, 1);
  for (int iteration = 0; iteration < kEmIterationCount; ++iteration) {
    // One pseudo-observation in total keeps every rate possible.
    std::vector<double> next_prior(kRateCount, 1.0 / kRateCount);
    for (Index count = 1; count <= kMaxModelledSessions; ++count) {
      const double* likelihood = &likelihoods[(count - 1) * kRateCount];
      const double total = std::inner_product(prior.begin(), prior.end(), likelihood, 0.0);
      for (Index i = 0; i < kRateCount; ++i) {
        const double posterior = prior[i] * likelihood[i] / total;
        posteriors[(count - 1) * kRateCount + i] = posterior;
        next_prior[i] += static_cast<double>(sums.pair_counts[count]) * posterior;
      }
    }
    prior = std::move(next_prior);
  }
  return posteriors;
}

// Returns the quantiles (i + `offset`) / Imputations::kMaxCount of a count with the given moments
// that is 0 with `zero_probability`, and otherwise 1 plus a negative binomial variable.
Imputations compute_quantiles(double zero_probability, double mean, double variance,
                              double offset) {
  const double positive_probability = std::max(1 - zero_probability, 1e-9);
  const double positive_mean = mean / positive_probability;
  const double excess_mean = std::max(positive_mean - 1, 1e-6);
  const double excess_variance =
      std::max((variance + mean * mean) / positive_probability - positive_mean * positive_mean,
               1.01 * excess_mean);
  const double success_probability = excess_mean / excess_variance;
  const double shape = excess_mean * success_probability / (1 - success_probability);

  Imputations imputations{{}, Imputations::kMaxCount};
  double next_probability = positive_probability * std::pow(success_probability, shape);
  double cumulative = zero_probability;
  std::int32_t view_count = 0;
  for (int i = 0; i < Imputations::kMaxCount; ++i) {
    const double level = std::min((i + offset) / Imputations::kMaxCount, 0.999);
    for (; cumulative < level && view_count < 100 * kMaxModelledViews; ++view_count) {
      cumulative += next_probability;
      next_probability *= (1 - success_probability) * (shape + view_count) / (view_count + 1);
    }
    imputations.view_counts[i] = view_count;
  }
  return imputations;
}

}  // namespace

EarlierViewModel::EarlierViewModel(const PartitionedLog& log, std::vector<double> unlogged_ratios,
                                   const Context& context) {
  const auto is_zero = [](double ratio) { return ratio == 0; };
  if (std::all_of(unlogged_ratios.begin(), unlogged_ratios.end(), is_zero)) return;
  unlogged_ratios_ = std::move(unlogged_ratios);
  const SessionSums sums =
      partition::reduce_partitions<"capping.sum_partition_sessions", sum_partition_sessions>(
          context, log.partitions, log.summary.campaigns, unlogged_ratios_);
  const auto session_count = static_cast<double>(sums.session_count);
  posteriors_ = fit_rate_posteriors(sums);
  session_view_mean_ = static_cast<double>(sums.view_count) / session_count;
  session_view_variance_ = static_cast<double>(sums.view_squares) / session_count -
                           session_view_mean_ * session_view_mean_;
  viewed_session_share_ = static_cast<double>(sums.viewed_session_count) / session_count;
  impressions_per_view_ =
      static_cast<double>(sums.impression_count) / static_cast<double>(sums.view_count);
}

Imputations EarlierViewModel::impute_views(const ImpressionLog& log, Index user, Index pair,
                                           Code campaign) const {
  if (!is_active() || unlogged_ratios_[campaign] == 0) return {};
  const double ratio = unlogged_ratios_[campaign];
  SessionSums sums;
  sums.add_pair(log, pair);
  const auto impute_mean = [](double mean) {
    return Imputations{{static_cast<std::int32_t>(std::lround(std::min(mean, kMaxImputedViews)))}};
  };
  if (sums.session_count > kMaxModelledSessions) {
    return impute_mean(ratio * static_cast<double>(sums.view_count));
  }

  double session_mean = 0;
  double rate_squares = 0;
  double zero_probability = 0;
  for (Index i = 0; i < kRateCount; ++i) {
    const double posterior = posteriors_[(sums.session_count - 1) * kRateCount + i];
    const double rate = ratio * get_session_rates()[i];
    session_mean += posterior * rate;
    rate_squares += posterior * rate * rate;
    zero_probability += posterior * std::exp(-rate * viewed_session_share_);
  }
  const double mean = session_mean * session_view_mean_;
  if (mean > kMaxModelledViews) return impute_mean(mean);
  const double session_variance = session_mean + rate_squares - session_mean * session_mean;
  const double variance = session_mean * session_view_variance_ +
                          session_variance * session_view_mean_ * session_view_mean_;
  RandomStream random(combine_hash(salt_seed(log.users.hash_id(user), Salt::kImputation),
                                   log.campaigns.hash_id(log.pairs.items[pair])));
  return compute_quantiles(zero_probability, mean, variance, random.draw_uniform());
}

}  // namespace adsegment::capping
