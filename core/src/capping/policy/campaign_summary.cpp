#include "capping/policy/campaign_summary.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "adsegment/common/limits.hpp"
#include "common/sequence.hpp"

namespace adsegment::capping {

CampaignSummary::CampaignSummary(Dictionary ids, const std::vector<CampaignResult>& results,
                                 stats::Estimate rules_gain)
    : ids_(std::move(ids)), rules_gain_(rules_gain) {
  std::vector<CampaignDelivery> before;
  std::vector<CampaignDelivery> after;
  std::vector<Change> changes;
  for (const CampaignResult& result : results) {
    before.push_back(result.before);
    after.push_back(result.after);
    changes.push_back({result.cap, result.max_cap, result.spend_saved, result.clicks_lost,
                       result.gain, result.rules_gain});
  }
  before_ = std::move(before);
  after_ = std::move(after);
  changes_ = std::move(changes);
}

CampaignResult CampaignSummary::get_result(Index index) const {
  const Change& change = changes_[index];
  return {change.cap,         change.max_cap,     before_[index], after_[index],
          change.spend_saved, change.clicks_lost, change.gain,    change.rules_gain};
}

std::vector<Index> CampaignSummary::rank_by_size() const {
  const auto get_size = [&](Index i) {
    return std::pair(is_missing(before_[i].spend) ? 0 : before_[i].spend, before_[i].impressions);
  };
  std::vector<Index> order = make_sequence<Index>(size());
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return get_size(a) > get_size(b); });
  return order;
}

void CampaignSummary::validate_fields(const Validator& validator) const {
  const auto has_valid_counts = [](const CampaignDelivery& delivery) {
    return delivery.reached_user_count >= 0 && delivery.reached_user_count <= kMaxExactDouble &&
           delivery.impressions >= 0 && delivery.impressions <= kMaxExactDouble;
  };
  for (const auto& [key, side] : {std::pair("before", &before_), std::pair("after", &after_)}) {
    validator.check_length(key, side->size(), size(), "the campaign count");
    validator.check_elements(key, *side, has_valid_counts, "non-negative counts");
  }
  validator.check_length("changes", changes_.size(), size(), "the campaign count");
  const auto has_valid_cap = [](const Change& change) {
    return change.cap >= 0 && change.cap == std::floor(change.cap);
  };
  validator.check_elements("changes", changes_, has_valid_cap,
                           "a cap that is a non-negative integer or infinity");
}

}  // namespace adsegment::capping
