#include "capping/policy/policy.hpp"

#include <algorithm>
#include <cmath>

#include "adsegment/common/error.hpp"
#include "capping/log/segments.hpp"
#include "capping/model/interaction.hpp"
#include "common/sequence.hpp"

namespace adsegment::capping {
namespace {

std::vector<double> predict_caps_with_learners(const Policy& policy, const Factors& factors,
                                               Index profile_count, const Context& context) {
  const auto rows = make_sequence<Index>(profile_count);
  std::vector<double> caps =
      predict_stage(policy.stages.back(), policy.encodings, factors, rows, context);
  if (policy.method == CapMethod::kTwoStage) {
    const auto click_predictions =
        predict_stage(policy.stages.front(), policy.encodings, factors, rows, context);
    for (Index i = 0; i < profile_count; ++i)
      caps[i] = is_click_predicted(click_predictions[i]) ? caps[i] : 1;
  }
  for (double& cap : caps) cap = round_to_cap(cap, policy.min_cap);
  return caps;
}

// Returns the cap of each profile in `factors`, or NaN for a profile that has no rule.
std::vector<double> look_up_caps(const Rules& rules, const Factors& factors, Index profile_count) {
  std::vector<double> caps(profile_count, kMissing);
  // The rules and the profiles are both sorted by their levels.
  for (Index profile = 0, rule = 0; profile < profile_count && rule < rules.caps.size();) {
    Index order = 0;
    for (Index i = 0; order == 0 && i < std::ssize(factors); ++i) {
      order = rules.levels[i][rule] - factors[i].profile_levels[profile];
    }
    if (order == 0) caps[profile] = rules.caps[rule];
    if (order <= 0) ++rule;
    if (order >= 0) ++profile;
  }
  return caps;
}

// Returns `factors` with the interactions that the model of `policy` has.
Factors add_model_interactions(const Policy& policy, const Factors& factors) {
  return add_interactions(
      factors, policy.encodings, policy.rules.levels,
      policy.margin_model ? std::nullopt : std::optional<std::string>(kSegmentFeature));
}

// Learners exist only in the host process, so partitions receive the learners' predictions for the
// profiles of `log` as rules.
Policy make_distributable_policy(Policy policy, const PartitionedLog& log, const Context& context) {
  if (!has_learners(policy.method) || log.partitions.partitioning.is_in_memory()) return policy;
  const KeyedSums<Index> profiles =
      count_pairs_by_profile(log, policy.encodings, context.make_subcontext(0));
  const Factors factors = make_factors(profiles.keys, policy.encodings);
  policy.rules = {profiles.keys,
                  predict_caps_with_learners(policy, factors, profiles.size(), context),
                  profiles.sums};
  policy.stages.clear();
  return policy;
}

Table tabulate_caps(const ImpressionLog& log, const Policy& policy, const Context& context) {
  return Table()
      .add_column("user", log.make_user_feature().to_column())
      .add_column("campaign", log.get_feature("campaign").to_column())
      .add_column("cap", predict_caps(policy, log, context));
}

KeyedSums<ReplaySum> replay_partition(const ImpressionLog& log, const Policy& policy,
                                      const ReplayOptions& options, const Breakdown& by,
                                      const Context& context) {
  return sum_replay(log, predict_caps(policy, log, context), options, by, context);
}

}  // namespace

void Policy::validate_fields(const Validator& validator) const {
  validator.check_range("method", method, CapMethod::kNone, CapMethod::kCampaign);
  validator.check_range("min_cap", min_cap, 0, kMaxCount);
  validator.check_condition("default_cap", is_cap(default_cap),
                            "is not a non-negative integer or infinity");
  validator.check_count("clicks", click_count);
  validator.check_length("rules.levels", std::ssize(rules.levels), std::ssize(encodings),
                         "the length of `encodings`");
  for (Index i = 0; i < std::ssize(encodings); ++i) {
    validator.check_range("rules.levels." + std::to_string(i), rules.levels[i], 0,
                          encodings[i].size() - 1);
  }
  const Index stage_count = method == CapMethod::kTwoStage ? 2 : Index{has_learners(method)};
  validator.check_length("stages", std::ssize(stages), stage_count, "the stage count of `method`");
  for (Index i = 0; i < stage_count; ++i) {
    stages[i].validate_indices(validator.enter_member("stages." + std::to_string(i)), encodings);
  }
  validator.check_range("max_cap", max_cap, 0, kMaxCount);
  validator.check_range("campaign_max_caps", campaign_max_caps, 0, kMaxCount);
  if (!campaign_max_caps.empty()) {
    const auto index = find_encoding(encodings, "campaign");
    validator.check_length("campaign_max_caps", campaign_max_caps.size(),
                           index ? encodings[*index].size() : 0, "the campaign's level count");
  }
  if (!has_profit_model(method)) return;
  const Factors factors = add_model_interactions(*this, make_unseen_profile(encodings));
  if (margin_model) {
    margin_model->validate_shape(validator.enter_member("margin_model.0"), factors);
  } else {
    v1_profit_model.validate_shape(validator.enter_member("profit"), factors);
  }
}

double round_to_cap(double views, Index min_cap) {
  return std::max(std::floor(views + 0.5), static_cast<double>(min_cap));
}

bool refines_campaigns(const Policy& policy) {
  return policy.encodings.size() > 1 && find_encoding(policy.encodings, "campaign");
}

std::vector<CapRange> get_cap_ranges(const Policy& policy, const Factors& factors,
                                     Index profile_count) {
  std::vector<CapRange> ranges(profile_count, {policy.min_cap, policy.max_cap});
  const auto campaign_index = find_encoding(policy.encodings, "campaign");
  if (!campaign_index || policy.campaign_max_caps.empty()) return ranges;
  for (Index profile = 0; profile < profile_count; ++profile) {
    ranges[profile].max_cap =
        policy.campaign_max_caps[factors[*campaign_index].profile_levels[profile]];
  }
  return ranges;
}

std::vector<double> predict_profile_caps(const Policy& policy, const Factors& factors,
                                         Index profile_count, const Context& context) {
  if (has_learners(policy.method)) {
    return policy.stages.empty()
               ? look_up_caps(policy.rules, factors, profile_count)
               : predict_caps_with_learners(policy, factors, profile_count, context);
  }
  if (!has_profit_model(policy.method)) return std::vector(profile_count, policy.default_cap);
  std::vector<double> caps = look_up_caps(policy.rules, factors, profile_count);
  if (std::none_of(caps.begin(), caps.end(), [](double cap) { return is_missing(cap); }))
    return caps;
  const Factors all_factors = add_model_interactions(policy, factors);
  const std::vector<CapRange> ranges = get_cap_ranges(policy, factors, profile_count);
  for_each_index(context, make_even_blocks(profile_count, 1'024), [&](Index profile) {
    if (!is_missing(caps[profile])) return;
    if (policy.margin_model) {
      caps[profile] = policy.margin_model->find_optimal_cap(all_factors, profile, ranges[profile]);
    } else {
      caps[profile] = policy.v1_profit_model.find_optimal_cap(all_factors, profile, policy.min_cap);
    }
  });
  return caps;
}

Array<double> predict_caps(const Policy& policy, const ImpressionLog& log, const Context& context) {
  const Profiles profiles = find_profiles(log, policy.encodings, context);
  const std::vector<double> caps = predict_profile_caps(
      policy, make_factors(profiles.keys, policy.encodings), profiles.size(), context);
  Buffer<double> pair_caps(log.get_pair_count());
  for_each_index(context, make_even_blocks(log.get_pair_count()),
                 [&](Index pair) { pair_caps[pair] = caps[profiles.grouping.group_ids[pair]]; });
  return pair_caps;
}

partition::UserTable make_cap_table(const Policy& policy, const PartitionedLog& log,
                                    const Context& context) {
  for (const Encoding& encoding : policy.encodings) log.summary.validate_feature(encoding.name);
  return partition::make_user_table<"capping.tabulate_caps", tabulate_caps>(
      context, log.partitions, make_distributable_policy(policy, log, context));
}

KeyedSums<ReplaySum> replay_policy(const PartitionedLog& log, const Policy& policy,
                                   const ReplayOptions& options, const Breakdown& by,
                                   const Context& context) {
  return partition::reduce_partitions<"capping.replay_partition", replay_partition>(
      context, log.partitions, make_distributable_policy(policy, log, context), options, by);
}

void validate_serializable(const Policy& policy) {
  if (has_learners(policy.method)) {
    throw InputError(
        "This policy holds a learner from R or Python, which a model file cannot. Save it with "
        "saveRDS in R or with pickle in Python, or keep its table of rules.");
  }
}

}  // namespace adsegment::capping
