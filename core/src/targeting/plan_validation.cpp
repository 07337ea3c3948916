// Implements Plan::validate_fields().
#include <cmath>

#include "adsegment/common/limits.hpp"
#include "targeting/plan.hpp"

namespace adsegment::targeting {
namespace {

bool is_positive(double value) { return value > 0 && std::isfinite(value); }

void validate_score_model(const Plan& plan, const Validator& validator) {
  const Index k = plan.model.topics.size();
  validator.check_range("traits.k", plan.feature_layout.k, k, k);
  const Index feature_count = plan.feature_layout.size();
  validator.check_length("shared_weights", plan.shared_weights.size(), feature_count,
                         "the feature count");
  validator.check_range("shared_weights", plan.shared_weights, -kMaxWeight, kMaxWeight);
  validator.check_length("departures", plan.ad_coefficients.size(), plan.ads.size(),
                         "the ad count");
  const auto is_valid_term = [feature_count](Term term) {
    return term.feature >= 0 && term.feature < feature_count && std::abs(term.value) <= kMaxWeight;
  };
  validator.check_elements("departures.items", plan.ad_coefficients.items, is_valid_term,
                           "a feature of `traits` and a finite coefficient");
}

void validate_tables(const Plan& plan, const Validator& validator) {
  const Index k = plan.model.topics.size();
  validator.check_length("ads", plan.ads.size(), plan.ad_ids.size(), "the ad count");
  const double max_score = plan.objective == Objective::kCtr ? 1 : HUGE_VAL;
  const auto is_valid_ad = [max_score](const Plan::Ad& ad) {
    return ad.counts.is_valid() && ad.min_score >= 0 && ad.min_score <= max_score;
  };
  validator.check_elements("ads", plan.ads, is_valid_ad,
                           "0 <= clicks <= impressions and a valid score");
  validator.check_length("purchases", plan.selection.segments.size(), plan.ads.size(),
                         "the ad count");
  validator.check_elements(
      "purchases.items", plan.selection.segments.items,
      [k](const SelectedSegment& selection) { return selection.is_valid(k); },
      "a segment from 0 to k with valid counts, CTRs and share");
  validator.check_length("words", plan.distinctive_tokens.size(), k + 1, "k + 1");
}

void validate_gains(const Plan& plan, const Validator& validator) {
  for (int method = 0; method < kMethodCount; ++method) {
    const auto& [gains, details, advantages] = plan.gains[method];
    const std::string key = "methods." + get_method_names()[method];
    const bool is_required = method == kSegmentMethod || method == kScoreMethod ||
                             (method == kTieredMethod && plan.has_tiers());
    const bool is_measured = is_required || (method >= kFirstBaseline && !gains.empty());
    validator.check_length(key + ".gains", gains.size(), is_measured ? evaluation::kReachCount : 0,
                           "the number of reach levels");
    validator.check_length(key + ".details", details.size(), plan.has_tiers() ? gains.size() : 0,
                           "the number of reach levels");
    validator.check_length(key + ".advantages", advantages.size(),
                           plan.has_tiers() && method < kFirstBaseline ? kBaselineCount : 0,
                           "the baseline count");
  }
}

// Checks the members that format version 1 lacks.
void validate_lists(const Plan& plan, const Validator& validator) {
  if (!plan.has_tiers()) {
    validator.check_condition("tiers.weights",
                              plan.objective == Objective::kCtr && !plan.schema.has_details() &&
                                  plan.ad_details.empty() && plan.selected_lists.size() == 0 &&
                                  plan.selected_lists.items.empty(),
                              "is empty");
    return;
  }
  validator.check_range("objective", plan.objective, Objective::kCtr,
                        plan.schema.has_cost ? Objective::kCpc : Objective::kCtr);
  validator.check_length("ad_details", plan.ad_details.size(), plan.ads.size(), "the ad count");
  const auto is_valid_ad = [](const Plan::AdDetails& ad) {
    return ad.cost >= 0 && ad.tie_fraction >= 0 && ad.tie_fraction <= 1;
  };
  validator.check_elements("ad_details", plan.ad_details, is_valid_ad,
                           "a cost of at least 0 and a fraction from 0 to 1");
  validator.check_length("segment_ratios", plan.selection.ratios.size(),
                         plan.selection.segments.items.size(), "the length of `purchases.items`");
  validator.check_elements("segment_ratios", plan.selection.ratios, &is_positive,
                           "a positive number");
  const Index segment_count = plan.model.topics.size() + 1;
  validator.check_length("tiers.weights", plan.tiers.weights.size(), plan.feature_layout.size(),
                         "the feature count");
  validator.check_range("tiers.weights", plan.tiers.weights, -kMaxWeight, kMaxWeight);
  validator.check_length("tiers.thresholds", plan.tiers.thresholds.size(),
                         segment_count * (kTierCount - 1), "the number of tier boundaries");
  validator.check_length("lists", plan.selected_lists.size(), plan.ads.size(), "the ad count");
  const auto is_valid_list = [segment_count](const SelectedList& entry) {
    return entry.list >= 0 && entry.list < segment_count * kTierCount && entry.counts.is_valid() &&
           is_positive(entry.ratio) && is_positive(entry.share);
  };
  validator.check_elements("lists.items", plan.selected_lists.items, is_valid_list,
                           "a segment and tier with valid counts, ratio and share");
}

}  // namespace

void Plan::validate_fields(const Validator& validator) const {
  validator.check_range("reach", reach, kMinReach, 1);
  validator.check_range("folds", fold_count, 2, kMaxFolds);
  validate_score_model(*this, validator);
  validate_tables(*this, validator);
  validate_lists(*this, validator);
  validate_gains(*this, validator);
}

}  // namespace adsegment::targeting
