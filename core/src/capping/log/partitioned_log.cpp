#include "capping/log/partitioned_log.hpp"

#include <algorithm>

#include "adsegment/common/interrupt.hpp"

namespace adsegment::capping {
namespace {

// Returns whether `row_prices` lacks a value for any row whose outcome is at least `min_outcome`.
bool has_missing_price(const ImpressionLog& log, const Array<double>& row_prices,
                       Outcome min_outcome) {
  if (row_prices.empty()) return log.get_row_count() > 0;
  // NOLINTNEXTLINE(readability-use-anyofallof): the range supports only range-based for.
  for (const Index row : make_interruptible_range(log.get_row_count())) {
    if (is_missing(row_prices[row]) && log.outcomes.items[row] >= min_outcome) return true;
  }
  return false;
}

LogSummary summarize_partition(const ImpressionLog& log, const Context& /*context*/) {
  return {log.input_row_count,
          log.get_row_count(),
          log.view_count,
          log.click_count,
          log.count_users(),
          log.get_pair_count(),
          log.campaigns,
          log.times_are_instants,
          log.first_time,
          log.last_time,
          has_missing_price(log, log.costs, kUnviewed),
          has_missing_price(log, log.values, kClicked),
          log.get_feature_names(),
          log.copies_of_clicked,
          log.click_matches,
          log.removed};
}

}  // namespace

LogSummary& LogSummary::operator+=(const LogSummary& other) {
  if (other.impression_count > 0) {
    first_time = impression_count > 0 ? std::min(first_time, other.first_time) : other.first_time;
    last_time = impression_count > 0 ? std::max(last_time, other.last_time) : other.last_time;
  }
  input_row_count += other.input_row_count;
  impression_count += other.impression_count;
  view_count += other.view_count;
  click_count += other.click_count;
  user_count += other.user_count;
  pair_count += other.pair_count;
  campaigns = merge_dictionaries(campaigns, other.campaigns);
  has_missing_costs = has_missing_costs || other.has_missing_costs;
  has_missing_values = has_missing_values || other.has_missing_values;
  for (const auto& [name, match] : other.click_matches) click_matches[name] += match;
  for (const audience::Removal& removal : other.removed) audience::record_removal(removed, removal);
  return *this;
}

void LogSummary::validate_feature(const std::string& name) const {
  if (!contains(features, name)) throw_unknown_feature(name, features, copies_of_clicked);
}

PartitionedLog make_partitioned_log(partition::Partitioned<ImpressionLog> partitions,
                                    const Context& context) {
  LogSummary summary =
      partition::reduce_partitions<"capping.summarize_partition", summarize_partition>(
          context.make_subcontext(0), partitions);
  return {std::move(partitions), std::move(summary)};
}

Statements make_statements(const LogSummary& summary) {
  const Times time_formatter{{}, summary.times_are_instants};
  Statements statements{
      {Subject::kOverview, "A log of " + format_count(summary.impression_count, "impression") +
                               ", " + format_count(summary.view_count, "view") + " and " +
                               format_count(summary.click_count, "click") + ", for " +
                               format_count(summary.user_count, "user") + " and " +
                               format_count(summary.campaigns.size(), "campaign") + "."},
      {Subject::kDetail, "From " + time_formatter.format_time(summary.first_time) + " to " +
                             time_formatter.format_time(summary.last_time) + "."},
      {Subject::kDetail, "Features: " + format_list(summary.features) + "."}};
  for (const std::string& line : audience::describe_removals(summary.removed))
    statements.push_back({Subject::kRemoval, line});
  return statements;
}

}  // namespace adsegment::capping
