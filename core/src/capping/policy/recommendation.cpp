#include "capping/policy/recommendation.hpp"

#include <algorithm>
#include <cmath>

#include "capping/replay/notes.hpp"

namespace adsegment::capping {
namespace {

// Below this number of held-out clicks, the advice says that the evidence is thin.
constexpr Index kMinSufficientClickCount = 100;
// From this share of unmatched clicks up, there is no recommendation.
constexpr double kMaxUnmatchedShare = 0.5;

Index count_held_out_clicks(const ImpressionLog& log, double split, const Context& context) {
  return sum_blocks(
      context, make_even_blocks(log.get_row_count()), [&](Block rows, int /*worker*/) {
        Index count = 0;
        for (Index row = rows.begin; row < rows.end; ++row) {
          count += log.outcomes.items[row] == kClicked && log.times[row] >= split ? 1 : 0;
        }
        return count;
      });
}

double get_unmatched_share(const HeldOutEvidence& evidence) {
  return compute_unmatched_share(evidence.matched_click_count, evidence.unmatched_click_count);
}

bool is_withheld(const HeldOutEvidence& evidence) {
  return evidence.held_out_click_count < kMinReliableClickCount ||
         get_unmatched_share(evidence) >= kMaxUnmatchedShare;
}

// Returns a clause for each weakness of `evidence`.
Strings list_weaknesses(const HeldOutEvidence& evidence) {
  Strings clauses;
  if (evidence.held_out_click_count < kMinSufficientClickCount) {
    clauses.push_back("the evidence is thin (" +
                      format_count(evidence.held_out_click_count, "held-out click") + ")");
  }
  if (get_unmatched_share(evidence) >= kMinReportedUnmatchedShare) {
    clauses.push_back(
        format_unmatched_clicks(evidence.matched_click_count, evidence.unmatched_click_count));
  }
  if (evidence.note.find(kDeliveryNotePrefix) != std::string::npos) {
    clauses.emplace_back("delivery depends on clicks, which may bias the gain");
  }
  return clauses;
}

Index find_best_method(const std::vector<ComparedMethod>& methods) {
  const auto has_lower_profit = [](const ComparedMethod& a, const ComparedMethod& b) {
    return a.profit < b.profit;
  };
  return std::max_element(methods.begin(), methods.end(), has_lower_profit) - methods.begin();
}

// Returns null if no method has the name.
const ComparedMethod* find_method(const std::vector<ComparedMethod>& methods,
                                  std::string_view name) {
  const auto found =
      std::find_if(methods.begin(), methods.end(),
                   [&](const ComparedMethod& method) { return method.name == name; });
  return found == methods.end() ? nullptr : &*found;
}

// Returns the method "none" if `other_caps` or `min_gap` changed its profit, and otherwise null.
const ComparedMethod* find_fixed_caps(const std::vector<ComparedMethod>& methods) {
  const ComparedMethod* uncapped = find_method(methods, "none");
  return uncapped != nullptr && uncapped->gain.value != 0 ? uncapped : nullptr;
}

// Returns the gain of `method` over the fixed caps alone, or over the log if `fixed_caps` is null.
// The margins are combined as if independent. That is conservative, since both gains include the
// effect of the fixed caps and so are positively correlated.
stats::Estimate compute_added_gain(const ComparedMethod& method, const ComparedMethod* fixed_caps) {
  if (fixed_caps == nullptr) return method.gain;
  if (method.profit == fixed_caps->profit) return {0, 0, 0};
  const stats::Estimate& total = method.gain;
  const stats::Estimate& fixed = fixed_caps->gain;
  const double value = total.value - fixed.value;
  return {value, value - std::hypot(total.value - total.lower, fixed.upper - fixed.value),
          value + std::hypot(total.upper - total.value, fixed.value - fixed.lower)};
}

bool excludes_added_gain(const std::vector<ComparedMethod>& methods) {
  const auto has_no_gain = [&](const ComparedMethod& method) {
    return compute_added_gain(method, find_fixed_caps(methods)).upper <= 0;
  };
  return std::all_of(methods.begin(), methods.end(), has_no_gain);
}

// Returns whether a policy of `method` lists the caps of "campaign" before its own rules.
bool lists_campaign_caps(const ComparedMethod& method) {
  return method.name == "profit" || method.name == "regression" || method.name == "two_stage";
}

// Returns a sentence that separates the gain of the listed caps from that of `shown`, or nothing.
std::string format_listed_gain(const std::vector<ComparedMethod>& methods,
                               const ComparedMethod& shown) {
  if (!lists_campaign_caps(shown)) return "";
  const ComparedMethod* campaign = find_method(methods, "campaign");
  if (campaign == nullptr) {
    return R"( The listed caps, one for each campaign, are those of "campaign", which was not )"
           "compared.";
  }
  if (campaign->profit == shown.profit) return "";
  const ComparedMethod* fixed_caps = find_fixed_caps(methods);
  return " The listed caps, one for each campaign, gained " +
         format_signed_money(compute_added_gain(*campaign, fixed_caps).value) + " alone, against " +
         format_signed_money(compute_added_gain(shown, fixed_caps).value) +
         " with all of its rules.";
}

std::string format_advice(const std::vector<ComparedMethod>& methods, Index shown_index,
                          const HeldOutEvidence& evidence) {
  const Strings weaknesses = list_weaknesses(evidence);
  if (is_withheld(evidence)) return "No recommendation: " + format_list(weaknesses) + ".";
  const std::string caution =
      weaknesses.empty() ? "" : " Caution: " + format_list(weaknesses) + ".";
  const ComparedMethod& shown = methods[shown_index];
  if (const auto index = find_recommended_method(methods, evidence)) {
    if (methods[*index].name == "none") {
      return "Use only the fixed caps: no method added to their gain when held out." + caution;
    }
    const bool is_shown = shown.profit == methods[*index].profit;
    return "Use the caps of the method " + quote_text((is_shown ? shown : methods[*index]).name) +
           ", which earned most when held out" +
           (is_shown ? "." + format_listed_gain(methods, shown)
                     : ", and not these of " + quote_text(shown.name) + ".") +
           caution;
  }
  if (excludes_added_gain(methods)) return "Add no cap: no method found one that pays." + caution;
  return (find_fixed_caps(methods) != nullptr
              ? "The log cannot tell whether these caps add to the effect of the fixed caps."
              : "The log cannot tell whether these caps pay.") +
         caution;
}

std::string format_gain(const ComparedMethod& method, const ComparedMethod* fixed_caps,
                        const std::string& split) {
  const bool is_fixed = &method == fixed_caps;
  const stats::Estimate gain = is_fixed ? method.gain : compute_added_gain(method, fixed_caps);
  return (is_fixed ? "The fixed caps alone would have changed the profit from " + split + " on by "
                   : "The caps of " + quote_text(method.name) + ", learned before " + split +
                         ", would have changed the profit from then on by ") +
         stats::format_estimate(gain, format_signed_money) + ": from " +
         format_money(method.profit - gain.value) +
         (is_fixed || fixed_caps == nullptr ? " as logged" : " under the fixed caps") + " to " +
         format_money(method.profit) + ".";
}

}  // namespace

HeldOutEvidence collect_evidence(const PartitionedLog& log, double split, std::string note,
                                 const Context& context) {
  return {Times{{}, log.summary.times_are_instants}.format_time(split),
          partition::reduce_partitions<"capping.count_held_out_clicks", count_held_out_clicks>(
              context, log.partitions, split),
          log.summary.click_count, count_unmatched_clicks(log.summary), std::move(note)};
}

std::optional<Index> find_recommended_method(const std::vector<ComparedMethod>& methods,
                                             const HeldOutEvidence& evidence) {
  if (is_withheld(evidence)) return std::nullopt;
  const ComparedMethod* fixed_caps = find_fixed_caps(methods);
  const auto has_positive_gain = [&](const ComparedMethod& method) {
    return compute_added_gain(method, fixed_caps).lower > 0;
  };
  if (std::any_of(methods.begin(), methods.end(), has_positive_gain)) {
    return find_best_method(methods);
  }
  if (fixed_caps != nullptr && fixed_caps->gain.lower > 0 && excludes_added_gain(methods)) {
    return fixed_caps - methods.data();
  }
  return std::nullopt;
}

Statements make_recommendation(const std::vector<ComparedMethod>& methods, Index shown_index,
                               const HeldOutEvidence& evidence) {
  Statements statements{{Subject::kAdvice, format_advice(methods, shown_index, evidence)}};
  const ComparedMethod& shown = methods[shown_index];
  const ComparedMethod& best = methods[find_best_method(methods)];
  const ComparedMethod* fixed_caps = find_fixed_caps(methods);
  const ComparedMethod* campaign = find_method(methods, "campaign");
  std::vector<const ComparedMethod*> stated_methods;
  const auto add_gain = [&](const ComparedMethod* method) {
    if (method == nullptr || std::count(stated_methods.begin(), stated_methods.end(), method) > 0)
      return;
    stated_methods.push_back(method);
    statements.push_back({Subject::kEvidence, format_gain(*method, fixed_caps, evidence.split)});
  };
  add_gain(fixed_caps);
  if (best.profit > shown.profit && compute_added_gain(best, fixed_caps).value != 0)
    add_gain(&best);
  add_gain(&shown);
  if (lists_campaign_caps(shown) && campaign != nullptr && campaign->profit != shown.profit) {
    add_gain(campaign);
  }
  if (best.profit < 0) {
    statements.push_back(
        {Subject::kEvidence, "Even with these caps, the ads cost more than their clicks earn."});
  }
  if (!evidence.note.empty()) statements.push_back({Subject::kBias, evidence.note});
  return statements;
}

}  // namespace adsegment::capping
