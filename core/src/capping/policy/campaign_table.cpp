#include "capping/policy/campaign_table.hpp"

#include <algorithm>
#include <cmath>

namespace adsegment::capping {
namespace {

constexpr Index kMaxPrintedCampaigns = 20;

std::string format_rounded(double count) {
  return std::abs(count) < 1e15 ? format_integer(std::llround(count)) : "unknown";
}

std::string format_range(const stats::Estimate& estimate, std::string (*format_value)(double)) {
  if (is_missing(estimate.lower) || estimate.lower == estimate.upper) return "";
  return " (" + format_value(estimate.lower) + " to " + format_value(estimate.upper) + ")";
}

std::string format_campaign(const Policy& policy, Index index) {
  const CampaignResult result = policy.campaigns.get_result(index);
  const auto format_frequency = [](const CampaignDelivery& delivery) {
    return is_missing(delivery.frequency.value)
               ? "none"
               : format_number(std::round(10 * delivery.frequency.value) / 10);
  };
  const std::string heading = "  campaign " + policy.campaigns.get_ids().format_id(index) + ": " +
                              format_cap(result.cap, result.max_cap, policy.counting);
  if (result.after.impressions == result.before.impressions) return heading + ". No change.";
  Strings effects;
  if (!is_missing(result.before.spend)) {
    effects.push_back("saves " + format_money(result.spend_saved.value) +
                      format_range(result.spend_saved, format_money) + " of " +
                      format_money(result.before.spend));
  }
  effects.push_back("loses " + format_rounded(result.clicks_lost.value) +
                    format_range(result.clicks_lost, format_rounded) + " of " +
                    format_rounded(result.before.clicks) + " clicks");
  std::string line = heading + ". It " + format_list(effects) + "; frequency " +
                     format_frequency(result.before) + " to " + format_frequency(result.after);
  if (!is_missing(result.before.cpc.value + result.after.cpc.value)) {
    line += ", CPC " + format_money(result.before.cpc.value) + " to " +
            format_money(result.after.cpc.value);
  }
  return line + ".";
}

std::string format_total_effect(const CampaignSummary& summary) {
  CampaignResult total;
  for (Index index = 0; index < summary.size(); ++index) {
    const CampaignResult result = summary.get_result(index);
    total.before.spend += result.before.spend;
    total.before.clicks += result.before.clicks;
    total.after.spend += result.after.spend;
    total.after.clicks += result.after.clicks;
  }
  const auto format_change = [](double before, double after, const std::string& noun) {
    return noun + " by " + format_signed_percent(after / before - 1);
  };
  Strings changes;
  if (total.before.spend > 0) {
    changes.push_back(format_change(total.before.spend, total.after.spend, "spend"));
  }
  if (total.before.clicks > 0) {
    changes.push_back(format_change(total.before.clicks, total.after.clicks, "clicks"));
  }
  return "One cap for each campaign" +
         (changes.empty() ? ""
                          : " changes " + format_list(changes) + " over the whole training log") +
         ". Ranges are 95% intervals.";
}

}  // namespace

std::string format_cap(double cap, double max_cap, const CountingOptions& counting) {
  if (cap == kNoCap) return "no cap";
  if (cap == 0) return "do not show";
  std::string text = format_number(cap) + " " + format_window(counting.per, counting.window);
  if (max_cap == 0 || cap < max_cap) return text;
  return text + (cap == max_cap ? " (the highest in the log)"
                                : " (the log supports at most " + format_number(max_cap) + ")");
}

Table make_campaign_table(const Policy& policy) {
  const CampaignSummary& summary = policy.campaigns;
  std::vector<Code> codes;
  std::vector<CampaignResult> rows;
  for (const Index index : summary.rank_by_size()) {
    codes.push_back(static_cast<Code>(index));
    rows.push_back(summary.get_result(index));
  }
  Table table;
  const auto add_constant = [&](const char* name, const std::string& text) {
    table.add_column(name, Strings(rows.size(), text));
  };
  const auto add_estimate = [&](const std::string& name, const auto& get_estimate) {
    for (const auto& [suffix, member] :
         {std::pair("", &stats::Estimate::value), std::pair("_lower", &stats::Estimate::lower),
          std::pair("_upper", &stats::Estimate::upper)}) {
      table.add_column(name + suffix, rows, [&, bound = member](const CampaignResult& row) {
        return std::invoke(get_estimate, row).*bound;
      });
    }
  };
  // Calls `add_side(name, side)` for the delivery before and after.
  const auto add_sides = [&](const std::string& name, const auto& add_side) {
    add_side(name + "_before", &CampaignResult::before);
    add_side(name + "_after", &CampaignResult::after);
  };
  const auto add_amounts = [&](const char* name, double CampaignDelivery::* amount) {
    add_sides(name, [&](const std::string& column, auto side) {
      table.add_column(column, rows, [=](const CampaignResult& row) { return row.*side.*amount; });
    });
  };
  const auto add_counts = [&](const char* name, double CampaignDelivery::* count) {
    add_sides(name, [&](const std::string& column, auto side) {
      table.add_column(column, rows, [=](const CampaignResult& row) -> Index {
        return std::llround(row.*side.*count);
      });
    });
  };
  const auto add_ratios = [&](const char* name, stats::Estimate CampaignDelivery::* ratio) {
    add_sides(name, [&](const std::string& column, auto side) {
      add_estimate(column, [=](const CampaignResult& row) { return row.*side.*ratio; });
    });
  };

  const CountingOptions& counting = policy.counting;
  table.add_column("campaign", summary.get_ids().to_column(std::move(codes)));
  table.add_column("cap", rows, &CampaignResult::cap);
  add_constant("count", get_counted_event_names()[static_cast<int>(counting.count)]);
  add_constant("per", format_duration(counting.per));
  add_constant("window", get_window_type_names()[static_cast<int>(counting.window)]);
  table.add_column("rule", rows, [&](const CampaignResult& row) {
    return format_cap(row.cap, row.max_cap, counting);
  });
  add_amounts("spend", &CampaignDelivery::spend);
  add_estimate("spend_saved", &CampaignResult::spend_saved);
  add_amounts("clicks", &CampaignDelivery::clicks);
  add_estimate("clicks_lost", &CampaignResult::clicks_lost);
  add_estimate("gain", &CampaignResult::gain);
  add_counts("impressions", &CampaignDelivery::impressions);
  add_counts("users_reached", &CampaignDelivery::reached_user_count);
  add_ratios("frequency", &CampaignDelivery::frequency);
  add_ratios("cpc", &CampaignDelivery::cpc);
  add_estimate("rules_gain", &CampaignResult::rules_gain);
  std::vector<std::int32_t> flags;
  flags.reserve(rows.size());
  for (const CampaignResult& row : rows) flags.push_back(summary.prefers_rules(row) ? 1 : 0);
  Column use_rules(std::move(flags));
  use_rules.type = "bool";
  return table.add_column("use_rules", std::move(use_rules))
      .add_column("max_supported_cap", rows, &CampaignResult::max_cap);
}

Statements make_campaign_statements(const Policy& policy) {
  const std::vector<Index> order = policy.campaigns.rank_by_size();
  if (order.empty()) return {};
  Statements statements{{Subject::kOverview, format_total_effect(policy.campaigns)}};
  for (Index i = 0; i < std::min(std::ssize(order), kMaxPrintedCampaigns); ++i) {
    statements.push_back({Subject::kDetail, format_campaign(policy, order[i])});
  }
  if (std::ssize(order) > kMaxPrintedCampaigns) {
    statements.push_back(
        {Subject::kDetail, "  ... and " + format_integer(std::ssize(order) - kMaxPrintedCampaigns) +
                               " more in `campaigns`"});
  }
  return statements;
}

}  // namespace adsegment::capping
