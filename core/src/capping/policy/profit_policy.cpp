#include "capping/policy/profit_policy.hpp"

#include <algorithm>
#include <array>

#include "capping/model/interaction.hpp"
#include "capping/policy/contrast.hpp"
#include "common/sequence.hpp"

namespace adsegment::capping {
namespace {

// The maximum number of bins of a numeric feature. Each bin has its own effects.
constexpr Index kProfitBinCount = 8;

}  // namespace

ProfitTrainer::ProfitTrainer(const PartitionedLog& log, const TrainingBasis& basis,
                             const Strings& features, std::uint64_t seed, const Context& context)
    : log_(&log),
      basis_(&basis),
      seed_(seed),
      encodings_(fit_encodings(log, features, kProfitBinCount, context)),
      feature_indices_(make_sequence<Index>(std::ssize(features))),
      campaign_index_(find_encoding(encodings_, "campaign").value_or(std::ssize(features))) {
  if (campaign_index_ == std::ssize(features)) encodings_.push_back(basis.campaign_encoding);
  table_ = sum_profiles(log, encodings_, basis, seed, context);
}

Policy ProfitTrainer::fit_subset(Index min_cap, const std::vector<Index>& key_indices,
                                 std::optional<Code> excluded_fold, const Context& context) const {
  Policy policy;
  policy.method = CapMethod::kProfit;
  policy.min_cap = min_cap;
  for (const Index i : key_indices) policy.encodings.push_back(encodings_[i]);
  policy.max_cap = basis_->support.max_cap;
  if (find_encoding(policy.encodings, "campaign")) {
    policy.campaign_max_caps = basis_->support.campaign_max_caps;
  }

  const ProfileTable table = merge_profiles(table_, key_indices, excluded_fold, context);
  const Factors factors =
      add_interactions(make_factors(table.keys, policy.encodings), policy.encodings, table.keys);
  std::vector<Index> pair_counts;
  pair_counts.reserve(table.sums.size());
  for (const ProfileSums& sums : table.sums) pair_counts.push_back(sums.pair_count);
  const ReplayOptions& options = basis_->options;
  MarginFit fit = fit_margin_model(
      table, factors, get_cap_ranges(policy, factors, table.size()),
      options.earlier_views.is_active() && options.counting.per.is_lifetime(), context);
  policy.margin_model = std::move(fit.model);
  policy.rules = {table.keys, std::move(fit.caps), std::move(pair_counts)};
  policy.default_cap =
      predict_profile_caps(policy, make_unseen_profile(policy.encodings), 1, context)[0];
  return policy;
}

void ProfitTrainer::fit_rules(Policy& policy, const Context& context) const {
  Policy fitted = fit_subset(policy.min_cap, feature_indices_, std::nullopt, context);
  policy.encodings = std::move(fitted.encodings);
  policy.max_cap = fitted.max_cap;
  policy.campaign_max_caps = fitted.campaign_max_caps;
  policy.margin_model = std::move(fitted.margin_model);
  policy.rules = std::move(fitted.rules);
  policy.default_cap = fitted.default_cap;
}

bool ProfitTrainer::has_clicks_in_every_fold() const {
  std::array<double, kCapFoldCount> click_counts{};
  for (Index row = 0; row < table_.size(); ++row) {
    for (const BinSums& bin : table_.sums[row].bins.elements) {
      click_counts[table_.keys.back()[row]] += bin.clicks;
    }
  }
  return std::find(click_counts.begin(), click_counts.end(), 0) == click_counts.end();
}

stats::Estimate ProfitTrainer::estimate_rules_gains(std::vector<CampaignResult>& results,
                                                    Index min_cap, const Context& context) const {
  Contrast contrast{{}, {}, seed_};
  for (Code fold = 0; fold < kCapFoldCount; ++fold) {
    contrast.before.push_back(fit_subset(min_cap, {campaign_index_}, fold, context));
    contrast.after.push_back(fit_subset(min_cap, feature_indices_, fold, context));
  }
  const Context step = context.make_subcontext(0.5);
  const std::vector<CampaignResult> contrasts =
      replay_contrast(*log_, contrast, basis_->options, {basis_->campaign_encoding}, step);
  for (Index i = 0; i < std::ssize(results); ++i) results[i].rules_gain = contrasts[i].gain;
  return replay_contrast(*log_, contrast, basis_->options, {}, step)[0].gain;
}

CampaignSummary ProfitTrainer::summarize_campaigns(const Policy& policy,
                                                   const Context& context) const {
  const bool has_finer_rules = policy.method == CapMethod::kProfit && refines_campaigns(policy) &&
                               has_clicks_in_every_fold();
  std::vector<CampaignResult> results = replay_campaign_caps(
      *log_, *basis_, fit_subset(policy.min_cap, {campaign_index_}, std::nullopt, context),
      context.make_subcontext(has_finer_rules ? 0.3 : 1));
  stats::Estimate rules_gain;
  if (has_finer_rules)
    rules_gain = estimate_rules_gains(results, policy.min_cap, context.make_subcontext(0.7));
  return {basis_->campaign_encoding.categories, results, rules_gain};
}

std::vector<CampaignResult> replay_campaign_caps(const PartitionedLog& log,
                                                 const TrainingBasis& basis, const Policy& policy,
                                                 const Context& context) {
  std::vector<CampaignResult> results =
      replay_contrast(log, {{}, {policy}}, basis.options, {basis.campaign_encoding}, context);
  for (Index i = 0; i < std::ssize(results); ++i) {
    results[i].cap = policy.encodings.empty() ? policy.default_cap : policy.rules.caps[i];
    results[i].max_cap = static_cast<double>(basis.support.campaign_max_counts[i]);
    if (!basis.options.counting.serves_prefix()) continue;
    // Without reweighting, a cap can only remove spend and clicks.
    for (stats::Estimate* change : {&results[i].spend_saved, &results[i].clicks_lost}) {
      if (change->lower < 0) change->lower = std::min(change->value, 0.0);
    }
  }
  return results;
}

}  // namespace adsegment::capping
