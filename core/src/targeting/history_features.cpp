#include "targeting/history_features.hpp"

#include <algorithm>
#include <cmath>

#include "common/ragged_builders.hpp"

namespace adsegment::targeting {
namespace {

// The strengths with which an ad's rates are shrunk toward the overall rates.
constexpr double kAdPriorClicks = 3;
constexpr double kAdPriorImpressions = 10;
// Recency is log(1 + age / unit), with this many units in the mean age.
constexpr double kAgeUnitsPerMean = 6;
// Keeps the logarithm of a relative cost finite for free impressions.
constexpr double kMinRelativeCost = 0.05;

}  // namespace

struct HistoryEncoder::Totals {
  double impressions = 0;
  double clicks = 0;
  double cost = 0;
  double expected_clicks = 0;
  double expected_cost = 0;
  // In age units.
  double age = HUGE_VAL;
  double click_age = HUGE_VAL;

  float compute_log_click_ratio() const {
    return static_cast<float>(std::log((clicks + 1) / (expected_clicks + 1)));
  }

  std::array<float, kPairFeatureCount> compute_features() const {
    const double cost_ratio = expected_cost > 0 ? cost / expected_cost : 1;
    return {1,
            static_cast<float>(std::log1p(impressions)),
            compute_log_click_ratio(),
            static_cast<float>(std::log((cost_ratio * impressions + 1) / (impressions + 1))),
            static_cast<float>(std::log1p(age)),
            clicks > 0 ? 1.0F : 0.0F,
            clicks > 0 ? static_cast<float>(std::log1p(click_age)) : 0.0F};
  }
};

void HistoryBaselines::validate_fields(const Validator& validator) const {
  validator.check_length("ad_rates", ad_rates.size(), ads.size(), "the ad count");
  if (!is_present()) return;
  const auto is_valid = [](const Rates& rates) {
    return rates.clicks > 0 && rates.clicks <= 1 && rates.cost >= 0 && std::isfinite(rates.cost);
  };
  validator.check_elements("ad_rates", ad_rates, is_valid, "a positive CTR and a finite cost");
  validator.check_condition("overall_rates", is_valid(overall_rates), "is out of range");
  validator.check_condition("age_unit", age_unit > 0, "is not positive");
  validator.check_condition("end_time", std::isfinite(end_time), "is not finite");
}

HistoryBaselines fit_history_baselines(const audience::History& history) {
  const Array<audience::PastExposure>& exposures = history.exposures.by_user.items;
  if (exposures.empty()) return {};
  struct Sums {
    double impressions = 0;
    double clicks = 0;
    double cost = 0;
  };
  std::vector<Sums> by_ad(history.exposures.ids.size());
  // Half a click keeps the overall rate positive.
  Sums overall{0.5, 0.5, 0};
  double age_sum = 0;
  for (const audience::PastExposure& exposure : make_interruptible_range(exposures)) {
    for (Sums* sums : {&by_ad[exposure.ad], &overall}) {
      *sums = {sums->impressions + exposure.impressions, sums->clicks + exposure.clicks,
               sums->cost + exposure.cost};
    }
    age_sum += exposure.age;
  }
  const HistoryBaselines::Rates rates{overall.clicks / overall.impressions,
                                      overall.cost / overall.impressions};
  std::vector<HistoryBaselines::Rates> ad_rates;
  ad_rates.reserve(by_ad.size());
  for (const Sums& ad : by_ad) {
    ad_rates.push_back(
        {(ad.clicks + kAdPriorClicks) / (ad.impressions + kAdPriorClicks / rates.clicks),
         (ad.cost + kAdPriorImpressions * rates.cost) / (ad.impressions + kAdPriorImpressions)});
  }
  const double mean_age = age_sum / static_cast<double>(exposures.size());
  return {history.exposures.ids,
          std::move(ad_rates),
          rates,
          mean_age > 0 ? mean_age / kAgeUnitsPerMean : 1,
          history.end_time,
          history.times_are_timestamps};
}

HistoryEncoder::HistoryEncoder(const HistoryBaselines& baselines, const audience::History& history)
    : history_(&history), overall_rates_(baselines.overall_rates), age_unit_(baselines.age_unit) {
  for (const Code ad : baselines.ads.find_codes(history.exposures.ids)) {
    ad_rates_.push_back(ad < 0 ? overall_rates_ : baselines.ad_rates[ad]);
  }
}

HistoryEncoder::Totals HistoryEncoder::sum_exposures(
    std::span<const audience::PastExposure> exposures) const {
  Totals totals;
  for (const audience::PastExposure& exposure : exposures) {
    totals.impressions += exposure.impressions;
    totals.clicks += exposure.clicks;
    totals.cost += exposure.cost;
    totals.expected_clicks += exposure.impressions * ad_rates_[exposure.ad].clicks;
    totals.expected_cost += exposure.impressions * ad_rates_[exposure.ad].cost;
    totals.age = std::min(totals.age, exposure.age / age_unit_);
    if (exposure.clicks > 0) {
      totals.click_age = std::min(totals.click_age, exposure.click_age / age_unit_);
    }
  }
  return totals;
}

std::array<float, kUserHistoryFeatureCount> HistoryEncoder::compute_user_features(
    Index user) const {
  const Totals totals = sum_exposures(history_->exposures[user]);
  std::array<float, kUserHistoryFeatureCount> values{};
  std::ranges::copy(totals.compute_features(), values.begin());
  // The click rate of the ads that the user was shown, and the price of the user's impressions.
  values[kPairFeatureCount] = static_cast<float>(
      std::log(totals.expected_clicks / totals.impressions / overall_rates_.clicks));
  if (overall_rates_.cost > 0) {
    values[kPairFeatureCount + 1] = static_cast<float>(
        std::log(kMinRelativeCost + totals.cost / totals.impressions / overall_rates_.cost));
  }
  return values;
}

float HistoryEncoder::compute_past_ctr(Index user) const {
  return sum_exposures(history_->exposures[user]).compute_log_click_ratio();
}

RaggedArray<PairFeatures> HistoryEncoder::compute_pair_features(const Dictionary& ads,
                                                                const Context& context) const {
  const std::vector<Code> ad_codes = ads.find_codes(history_->exposures.ids);
  const auto append_features = [&](Index user, std::vector<PairFeatures>& output, int /*worker*/) {
    for (const audience::PastExposure& exposure : history_->exposures[user]) {
      if (ad_codes[exposure.ad] < 0) continue;
      output.push_back({ad_codes[exposure.ad], sum_exposures({&exposure, 1}).compute_features()});
    }
  };
  return build_ragged_array<PairFeatures>(context, history_->exposures.by_user.make_blocks(),
                                          append_features);
}

}  // namespace adsegment::targeting
