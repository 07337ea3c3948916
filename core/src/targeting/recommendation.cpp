#include "targeting/recommendation.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "evaluation/gain_statements.hpp"

namespace adsegment::targeting {
namespace {

// Indexed by Method.
constexpr std::array<const char*, kMethodCount> kMethodLabels = {
    "buying segments", "buying tiered segments", "buying by score", "baseline, activity alone",
    "baseline, past CTR alone"};
constexpr std::array<const char*, kMethodCount> kMethodPhrases = {
    "by segment", "by segment and tier", "by score", "by activity (their number of tokens)",
    "by their past CTR"};

// Sums the impressions that a method selects and their predicted gain, overall and in segment 0.
class SegmentZeroShare {
 public:
  void add(bool is_segment_zero, double impressions, double ratio) {
    impressions_[is_segment_zero ? 1 : 0] += impressions;
    gains_[is_segment_zero ? 1 : 0] += impressions * std::max(ratio - 1, 0.0);
  }
  bool is_majority() const { return impressions_[1] > impressions_[0] || gains_[1] > gains_[0]; }

 private:
  std::array<double, 2> impressions_{};
  std::array<double, 2> gains_{};
};

bool relies_on_segment_zero(const Plan& plan, Method method) {
  SegmentZeroShare sums;
  for (Index ad = 0; ad < plan.ads.size(); ++ad) {
    const evaluation::Counts& counts = plan.ads[ad].counts;
    double remaining_reach = plan.reach;
    const auto add_selection = [&](Index segment, double share, double ratio) {
      share = std::clamp(remaining_reach, 0.0, share);
      remaining_reach -= share;
      sums.add(segment == 0, share * static_cast<double>(counts.impressions), ratio);
    };
    if (method == kTieredMethod) {
      for (const SelectedList& entry : plan.selected_lists[ad]) {
        add_selection(entry.list / kTierCount, entry.share, entry.ratio);
      }
    } else if (method == kSegmentMethod) {
      const RaggedArray<SelectedSegment>& segments = plan.selection.segments;
      for (Index i = segments.offsets[ad]; i < segments.offsets[ad + 1]; ++i) {
        add_selection(segments.items[i].segment, segments.items[i].share,
                      plan.has_tiers() ? plan.selection.ratios[i] : 1);
      }
    }
  }
  return sums.is_majority();
}

bool has_spend(const Plan& plan) {
  return std::ranges::any_of(plan.ad_details,
                             [](const Plan::AdDetails& ad) { return ad.cost > 0; });
}

stats::Estimate get_plan_benefit(const Plan& plan, Method method) {
  return plan.gains[method].get_benefit(plan.objective, find_nearest_reach_index(plan.reach));
}

evaluation::DetailGains get_plan_details(const Plan& plan, Method method) {
  const Array<evaluation::DetailGains>& details = plan.gains[method].details;
  return details.empty() ? evaluation::DetailGains()
                         : details[find_nearest_reach_index(plan.reach)];
}

// Returns "changed the click rate by ...", with the cost per click first if that is the objective.
std::string format_method_result(const Plan& plan, Method method) {
  const stats::Estimate& lift = plan.gains[method].gains[find_nearest_reach_index(plan.reach)].lift;
  const std::string clicks = "the click rate by " + stats::format_estimate(lift);
  if (!has_spend(plan)) return "changed " + clicks;
  const std::string cost =
      "the cost per click by " + stats::format_estimate(get_plan_details(plan, method).cpc_change);
  return "changed " +
         (plan.objective == Objective::kCpc ? cost + " and " + clicks : clicks + " and " + cost);
}

std::string format_advice(const Plan& plan, Method method) {
  const stats::Estimate benefit = get_plan_benefit(plan, method);
  if (is_missing(benefit.value)) {
    return "There is too little data to say: too few users saw and clicked the same ads.";
  }
  if (!(benefit.lower > 0)) {
    std::string advice =
        plan.objective == Objective::kCpc
            ? "Do not move budget to these audiences: they may not lower the cost per click."
            : "Do not move budget to these audiences: they may do no better than chance.";
    for (const Method baseline : rank_methods(plan)) {
      if (baseline < kFirstBaseline || !(get_plan_benefit(plan, baseline).lower > 0)) continue;
      return advice + " The baseline " + quote_text(get_method_names()[baseline]) +
             " has a clear gain: choose users " + kMethodPhrases[baseline] + " instead.";
    }
    return advice;
  }
  std::string advice = "Show each ad to the users with its highest scores.";
  if (method != kScoreMethod) {
    advice = "Split users into " + format_count(plan.feature_layout.k, "segment") +
             (method == kTieredMethod ? " of " + format_count(kTierCount, "tier") + " each" : "") +
             ", and show each ad to its best ones.";
  }
  const stats::Estimate cpc = get_plan_details(plan, method).cpc_change;
  // A constant price per click gives a change of 0 up to rounding error.
  if (!(cpc.value > 1e-6)) return advice;
  return advice + " That raises the click rate, but " +
         (cpc.lower > 0 ? "also raises" : "may also raise") + " the cost per click (" +
         format_signed_percent(cpc.value) + R"(). For cheaper clicks, use the objective "cpc".)";
}

// Returns the statements that qualify the advice for `best`: baselines that match it, and methods
// that rely on segment 0.
Statements make_comparison_statements(const Plan& plan, Method best) {
  Statements statements;
  const Array<MethodGains::Advantage>& advantages = plan.gains[best].advantages;
  for (Index i = 0; i < advantages.size(); ++i) {
    const auto baseline = static_cast<Method>(kFirstBaseline + i);
    const stats::Estimate& advantage = advantages[i].difference;
    if (!(advantage.lower <= 0)) continue;
    // Neither is worth a comparison if both may be chance.
    if (!(get_plan_benefit(plan, best).lower > 0) && !(get_plan_benefit(plan, baseline).lower > 0))
      continue;
    statements.push_back(
        {Subject::kEvidence,
         "The baseline " + quote_text(get_method_names()[baseline]) +
             (advantage.upper < 0 ? " does better" : " does as well, within the margin of error") +
             ", and needs no model: choosing users " + kMethodPhrases[baseline] + " " +
             format_method_result(plan, baseline) + "."});
  }
  Strings methods;
  for (const Method method : {kSegmentMethod, kTieredMethod}) {
    if (get_plan_benefit(plan, method).lower > 0 && relies_on_segment_zero(plan, method)) {
      methods.push_back(get_method_names()[method]);
    }
  }
  if (!methods.empty()) {
    statements.push_back(
        {Subject::kEvidence,
         "The gain of " + format_quoted_list(methods) +
             " comes mostly from segment 0, the users with no known token. That "
             "is not a segmentation by interest, so it is not recommended as one."});
  }
  return statements;
}

std::string format_summary_row(const Plan& plan, Method method) {
  const std::string label = std::string("  ") + kMethodLabels[method] + ": ";
  const stats::Estimate& lift = plan.gains[method].gains[find_nearest_reach_index(plan.reach)].lift;
  if (is_missing(lift.value)) {
    return label + "unknown. Too few held-out users saw and clicked the same ads.";
  }
  std::string result = stats::format_estimate(lift);
  if (has_spend(plan)) {
    const std::string cpc =
        "CPC " + stats::format_estimate(get_plan_details(plan, method).cpc_change);
    result =
        plan.objective == Objective::kCpc ? cpc + ", CTR " + result : "CTR " + result + ", " + cpc;
  }
  const stats::Estimate benefit = get_plan_benefit(plan, method);
  const bool includes_zero = benefit.lower <= 0 && benefit.upper >= 0;
  if (!includes_zero) return label + result + ".";
  if (!has_spend(plan)) return label + result + ", which may be no better than chance.";
  return label + result + ". The " + (plan.objective == Objective::kCpc ? "CPC" : "CTR") +
         " may be no better than chance.";
}

// The halves of the period are compared by CTR, which the objective kCpc does not maximise.
Statements make_half_period_statements(const Plan& plan, Method method) {
  if (plan.objective == Objective::kCpc) return {};
  return evaluation::make_period_statements(get_plan_details(plan, method), plan.schema);
}

}  // namespace

std::vector<Method> rank_methods(const Plan& plan) {
  std::vector<std::tuple<bool, bool, bool, double, Method>> keys;
  for (int index = 0; index < kMethodCount; ++index) {
    const auto method = static_cast<Method>(index);
    if (plan.gains[method].gains.empty()) continue;
    const stats::Estimate benefit = get_plan_benefit(plan, method);
    keys.emplace_back(index >= kFirstBaseline, relies_on_segment_zero(plan, method),
                      !(benefit.lower > 0), is_missing(benefit.value) ? HUGE_VAL : -benefit.value,
                      method);
  }
  std::ranges::sort(keys);
  std::vector<Method> methods(keys.size());
  std::ranges::transform(keys, methods.begin(),
                         [](const auto& key) { return std::get<Method>(key); });
  return methods;
}

Statements make_recommendation(const Plan& plan) {
  const std::vector<Method> methods = rank_methods(plan);
  const Method best = methods.front();
  Statements statements{{Subject::kAdvice, format_advice(plan, best)}};
  if (is_missing(get_plan_benefit(plan, best).value)) return statements;
  const int reach_index = find_nearest_reach_index(plan.reach);
  const MethodGains::Gain& gain = plan.gains[best].gains[reach_index];
  statements.push_back(
      {Subject::kEvidence,
       "On users that the model had never seen, buying " +
           format_percent(evaluation::kReachLevels[reach_index]) + " of each ad's impressions " +
           kMethodPhrases[best] + " " + format_method_result(plan, best) + ". That took " +
           format_percent(gain.reach_observed) + " of their impressions, and got " +
           format_percent(gain.recall) + " of their clicks."});
  std::ranges::copy(make_comparison_statements(plan, best), std::back_inserter(statements));
  for (const Method method : methods) {
    if (method == best || method >= kFirstBaseline) continue;
    statements.push_back({Subject::kEvidence, std::string("Buying ") + kMethodPhrases[method] +
                                                  " " + format_method_result(plan, method) + "."});
  }
  std::ranges::copy(make_half_period_statements(plan, best), std::back_inserter(statements));
  return statements;
}

Strings format_summary(const Plan& plan) {
  const std::vector<Method> methods = rank_methods(plan);
  const Method best = methods.front();
  const bool is_cpc = plan.objective == Objective::kCpc;
  Strings lines{"A plan to reach " + format_percent(plan.reach) + " of the impressions of " +
                    format_count(plan.ads.size(), "ad") +
                    (is_cpc ? " at a low cost per click" : "") + ", with " +
                    format_count(plan.feature_layout.k, "segment") +
                    " (effective number: " + lda::format_effective_segment_count(plan.model) + ").",
                format_advice(plan, best),
                std::string(has_spend(plan) ? "Held-out change at " : "Held-out lift at ") +
                    format_percent(evaluation::kReachLevels[find_nearest_reach_index(plan.reach)]) +
                    " reach, in " + format_count(plan.fold_count, "fold") + ":"};
  for (const Method method : methods) lines.push_back(format_summary_row(plan, method));
  for (const Statements& statements :
       {make_comparison_statements(plan, best), make_half_period_statements(plan, best)}) {
    std::ranges::copy(to_lines(statements), std::back_inserter(lines));
  }
  lines.emplace_back("Lift says who clicks, not what the ad caused.");
  lines.insert(lines.end(), plan.caveats.begin(), plan.caveats.end());
  return lines;
}

}  // namespace adsegment::targeting
