// One cap for each campaign, with what it would have done to the training log.
#pragma once

#include <tuple>
#include <vector>

#include "stats/mean.hpp"
#include "table/dictionary.hpp"
#include "table/validator.hpp"

namespace adsegment::capping {

// A campaign's delivery as logged, or under its cap.
struct CampaignDelivery {
  double reached_user_count = 0;
  double impressions = 0;
  double clicks = 0;
  double spend = 0;
  // Impressions per reached user.
  stats::Estimate frequency;
  stats::Estimate cpc;

  static constexpr std::tuple kStoredMembers{&CampaignDelivery::reached_user_count,
                                             &CampaignDelivery::impressions,
                                             &CampaignDelivery::clicks,
                                             &CampaignDelivery::spend,
                                             &CampaignDelivery::frequency,
                                             &CampaignDelivery::cpc};
};

struct CampaignResult {
  double cap = 0;
  // The highest cap that the log supports.
  double max_cap = 0;
  CampaignDelivery before;
  CampaignDelivery after;
  stats::Estimate spend_saved;
  stats::Estimate clicks_lost;
  stats::Estimate gain;
  // The profit of the policy's finer rules minus that of one cap, on held-out users.
  stats::Estimate rules_gain;
};

// The results of all campaigns, stored by column.
class CampaignSummary {
 public:
  CampaignSummary() = default;
  // `results` is parallel to `ids`. `rules_gain` is CampaignResult::rules_gain over all campaigns,
  // and is missing if the policy has no finer rules.
  CampaignSummary(Dictionary ids, const std::vector<CampaignResult>& results,
                  stats::Estimate rules_gain = {});

  Index size() const { return ids_.size(); }
  const Dictionary& get_ids() const { return ids_; }
  CampaignResult get_result(Index index) const;
  const stats::Estimate& get_rules_gain() const { return rules_gain_; }
  // Returns whether the finer rules earn measurably more, both overall and in `result`'s campaign.
  bool prefers_rules(const CampaignResult& result) const {
    return rules_gain_.lower > 0 && result.rules_gain.lower > 0;
  }
  // Returns the campaigns' indices in descending order of logged spend, then of impressions.
  std::vector<Index> rank_by_size() const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("ids", self.ids_);
    visit("before", self.before_);
    visit("after", self.after_);
    visit("changes", self.changes_);
    visit("rules_gain", self.rules_gain_);
  }

  void validate_fields(const Validator& validator) const;

 private:
  // The members of a CampaignResult other than its deliveries.
  struct Change {
    double cap;
    double max_cap;
    stats::Estimate spend_saved;
    stats::Estimate clicks_lost;
    stats::Estimate gain;
    stats::Estimate rules_gain;

    static constexpr std::tuple kStoredMembers{&Change::cap,         &Change::max_cap,
                                               &Change::spend_saved, &Change::clicks_lost,
                                               &Change::gain,        &Change::rules_gain};
  };

  Dictionary ids_;
  // Parallel to `ids_`.
  Array<CampaignDelivery> before_;
  Array<CampaignDelivery> after_;
  Array<Change> changes_;
  stats::Estimate rules_gain_;
};

}  // namespace adsegment::capping
