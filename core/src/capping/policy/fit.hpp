#pragma once

#include <optional>
#include <string>

#include "capping/policy/policy.hpp"

namespace adsegment::capping {

// A capping method with its features and learners.
struct MethodSpec {
  CapMethod method = CapMethod::kProfit;
  Strings features;
  std::string classifier;
  std::string regressor;
  Strings regressor_features;
  // If positive, the regressor uses only this many of `regressor_features`, ranked by RReliefF.
  Index max_regressor_features = 0;
};

// Settings common to all methods of one comparison.
struct FitSettings {
  CountingOptions counting;
  PriceLists prices;
  Index min_cap = kDefaultMinCap;
  LearnerOptions learners;
  CampaignStarts campaign_starts;
};

// Fits several methods to one training log, and shares the response models between them.
class PolicyFitter {
 public:
  // `log` and `settings` must outlive the fitter.
  PolicyFitter(const PartitionedLog& log, const FitSettings& settings)
      : log_(&log), settings_(&settings) {}

  // Throws InputError if the log has no clicks, unless the method is kNone. The policy's
  // `campaigns` and `notes` are set only if `summarizes_campaigns`.
  Policy fit_policy(const MethodSpec& spec, bool summarizes_campaigns, const Context& context);

 private:
  const TrainingBasis& get_basis(const Context& context);
  void fit_single_cap(Policy& policy, const Context& context);

  const PartitionedLog* log_;
  const FitSettings* settings_;
  std::optional<TrainingBasis> basis_;
};

// Fits a policy, with its summary by campaign, on `log` as it stood at `split`, or on all of it.
Policy fit_policy(const PartitionedLog& log, std::optional<double> split, const MethodSpec& spec,
                  const FitSettings& settings, const Context& context);

}  // namespace adsegment::capping
