#include "capping/policy/rules.hpp"

#include <algorithm>
#include <numeric>

#include "adsegment/common/interrupt.hpp"
#include "capping/model/interaction.hpp"
#include "capping/policy/campaign_table.hpp"
#include "capping/replay/result_table.hpp"
#include "common/sequence.hpp"

namespace adsegment::capping {
namespace {

constexpr Index kMaxPrintedRules = 100;
constexpr const char* kLoggedCapsNote =
    "Keep every cap that was in force during the log, such as one per day or week. These caps "
    "are in addition to those, and do not replace them.";

// Returns the text of each rule in `rule_indices`.
template <class Indices>
Texts format_rules(const Policy& policy, const Indices& rule_indices) {
  const Rules& rules = policy.rules;
  const std::vector<CapRange> ranges =
      get_cap_ranges(policy, make_factors(rules.levels, policy.encodings), rules.caps.size());
  TextsBuilder texts;
  for (const Index rule : rule_indices) {
    std::string condition;
    for (Index i = 0; i < std::ssize(policy.encodings); ++i) {
      condition += (i > 0 ? ", " : "") + policy.encodings[i].format_level(rules.levels[i][rule]);
    }
    texts.add(
        (condition.empty() ? "everyone" : condition) + ": " +
        format_cap(rules.caps[rule], static_cast<double>(ranges[rule].max_cap), policy.counting));
  }
  return texts.build();
}

std::string format_counting(const Policy& policy) {
  const CountingOptions& counting = policy.counting;
  const bool counts_views = counting.count == CountedEvent::kViews && !policy.are_all_viewed;
  std::string text = std::string("Caps count each user's ") +
                     (counts_views ? "views" : "impressions") + " of a campaign";
  if (!counting.per.is_lifetime() && counting.window == WindowType::kCalendar) {
    text += ", by the " + format_duration(counting.per) + " in " + counting.tz;
    if (counting.per.unit == Period::kWeek) {
      std::string day = get_weekday_names()[static_cast<int>(counting.week_start)];
      day[0] = static_cast<char>(day[0] - 'a' + 'A');
      text += ", from " + day;
    }
  }
  text += counting.reset_on_click ? ", and restart at a click." : ".";
  if (counts_views)
    text += R"( Most platforms count impressions: for those, set `count` to "impressions".)";

  Strings limits;
  for (const FixedCap& fixed : counting.other_caps) {
    limits.push_back(format_integer(fixed.cap) + " " +
                     format_window(fixed.per, fixed.window.value_or(counting.window)));
  }
  if (counting.has_min_gap()) limits.push_back("a gap of at least " + format_gap(counting.min_gap));
  return text + (limits.empty() ? "" : " Also in force: " + format_list(limits) + ".");
}

std::string format_stage(const Policy& policy, const Stage& stage) {
  Strings features;
  for (const Index i : stage.encoding_indices) features.push_back(policy.encodings[i].name);
  Strings scores;
  for (const Score& score : policy.validation_scores) {
    if (score.stage == stage.role)
      scores.push_back(score.metric + " " + format_number(score.value, 3));
  }
  return "The " + stage.role + " is " + quote_text(get_display_name(stage.learner)) + ", on " +
         format_list(features) + "." +
         (scores.empty() ? "" : " Cross-validated: " + format_list(scores) + ".");
}

// Returns the indices of the rules that add to the campaign caps.
std::vector<Index> select_shown_rules(const Policy& policy) {
  const CampaignSummary& summary = policy.campaigns;
  std::vector<Index> indices = make_sequence<Index>(policy.rules.caps.size());
  if (summary.size() == 0 || has_learners(policy.method)) return indices;
  const auto campaign_index = find_encoding(policy.encodings, "campaign");
  if (!campaign_index) return indices;
  std::erase_if(indices, [&](Index rule) {
    const Code campaign = policy.rules.levels[*campaign_index][rule];
    return campaign >= summary.size() || !summary.prefers_rules(summary.get_result(campaign));
  });
  return indices;
}

std::string format_rules_gain(const Policy& policy, bool shows_rules) {
  Strings features;
  for (const Encoding& encoding : policy.encodings) {
    if (encoding.name != "campaign") features.push_back(encoding.name);
  }
  const std::string subject = "Finer rules, by " + format_list(features);
  const stats::Estimate& gain = policy.campaigns.get_rules_gain();
  if (is_missing(gain.lower)) return subject + ", have too few clicks to be tested. See `rules`.";
  const std::string amount = stats::format_estimate(gain, format_signed_money);
  if (!(gain.lower > 0)) {
    return subject + ", do not earn measurably more on held-out users: " + amount +
           ". See `rules`.";
  }
  return subject + ", earn " + amount + " more on held-out users" +
         (shows_rules ? ". The gain is measurable in these campaigns, and `rules` has the rest."
                      : ", though not measurably in any one campaign. See `rules`.");
}

}  // namespace

Table make_rules_table(const Policy& policy) {
  Features features;
  for (Index i = 0; i < std::ssize(policy.encodings); ++i) {
    features.push_back(policy.encodings[i].decode(policy.rules.levels[i]));
  }
  const Texts rule_texts = format_rules(policy, make_interruptible_range(policy.rules.caps.size()));
  return prepend_features(features, Table()
                                        .add_column("cap", policy.rules.caps)
                                        .add_column("pairs", policy.rules.pair_counts)
                                        .add_column("rule", rule_texts));
}

Table make_validation_table(const Policy& policy) {
  return Table()
      .add_column("stage", policy.validation_scores, &Score::stage)
      .add_column("learner", policy.validation_scores, &Score::learner)
      .add_column("metric", policy.validation_scores, &Score::metric)
      .add_column("value", policy.validation_scores, &Score::value);
}

Statements make_statements(const Policy& policy) {
  const Rules& rules = policy.rules;
  const Index pair_count =
      std::accumulate(rules.pair_counts.begin(), rules.pair_counts.end(), Index{0});
  Statements statements{
      {Subject::kOverview, "Frequency caps by the method " +
                               quote_text(get_cap_method_names()[static_cast<int>(policy.method)]) +
                               ", from " + format_count(pair_count, "user-campaign pair") +
                               " and " + format_count(policy.click_count, "click") + "."},
      {Subject::kOverview, format_counting(policy)}};
  for (const std::string& note : policy.notes) statements.push_back({Subject::kBias, note});
  statements.push_back({Subject::kBias, kLoggedCapsNote});
  for (const Statement& line : make_campaign_statements(policy)) statements.push_back(line);

  std::vector<Index> shown = select_shown_rules(policy);
  const Index shown_count = std::ssize(shown);
  const bool has_campaigns = policy.campaigns.size() > 0;
  if (has_campaigns && policy.method == CapMethod::kProfit && refines_campaigns(policy)) {
    statements.push_back({Subject::kEvidence, format_rules_gain(policy, shown_count > 0)});
  } else if (has_campaigns && shown_count > 0) {
    statements.push_back({Subject::kEvidence, "The policy itself applies these rules instead:"});
  }
  for (const Stage& stage : policy.stages) {
    statements.push_back({Subject::kDetail, format_stage(policy, stage)});
  }
  shown.resize(std::min(shown_count, kMaxPrintedRules));
  const Texts rule_texts = format_rules(policy, shown);
  for (Index i = 0; i < rule_texts.size(); ++i) {
    statements.push_back({Subject::kDetail, "  " + std::string(rule_texts[i])});
  }
  if (shown_count > kMaxPrintedRules) {
    statements.push_back(
        {Subject::kDetail,
         "  ... and " + format_integer(shown_count - kMaxPrintedRules) + " more in `rules`"});
  }
  if (!policy.encodings.empty() && shown_count > 0) {
    statements.push_back(
        {Subject::kDefaultRule,
         "  anyone else: " +
             format_cap(policy.default_cap, static_cast<double>(policy.max_cap), policy.counting)});
  }
  return statements;
}

}  // namespace adsegment::capping
