// The methods "campaign" and "profit", and the summary by campaign that every policy has.
#pragma once

#include <cstdint>

#include "capping/policy/policy.hpp"

namespace adsegment::capping {

// Sums a training log by profile once, and fits rules of any granularity from the sums.
class ProfitTrainer {
 public:
  // `log` and `basis` must outlive the trainer. `seed` determines the folds.
  ProfitTrainer(const PartitionedLog& log, const TrainingBasis& basis, const Strings& features,
                std::uint64_t seed, const Context& context);

  // Sets the encodings, the model and the rules of `policy`, given its `min_cap`.
  void fit_rules(Policy& policy, const Context& context) const;

  // Returns the most profitable single cap for each campaign, and its effect. If the features
  // refine the campaign, also estimates what their rules add.
  CampaignSummary summarize_campaigns(const Policy& policy, const Context& context) const;

 private:
  // Returns a policy for the features at `key_indices`, fitted without `excluded_fold`.
  Policy fit_subset(Index min_cap, const std::vector<Index>& key_indices,
                    std::optional<Code> excluded_fold, const Context& context) const;
  // Sets `rules_gain` in each of `results`, and returns it for all campaigns together.
  stats::Estimate estimate_rules_gains(std::vector<CampaignResult>& results, Index min_cap,
                                       const Context& context) const;
  bool has_clicks_in_every_fold() const;

  const PartitionedLog* log_;
  const TrainingBasis* basis_;
  std::uint64_t seed_;
  // The features' encodings, followed by the campaign's if it is not a feature.
  Encodings encodings_;
  std::vector<Index> feature_indices_;
  Index campaign_index_ = 0;
  ProfileTable table_;
};

// Returns the effect on each campaign of `policy`, whose caps depend on nothing but the campaign.
std::vector<CampaignResult> replay_campaign_caps(const PartitionedLog& log,
                                                 const TrainingBasis& basis, const Policy& policy,
                                                 const Context& context);

}  // namespace adsegment::capping
