#include "capping/replay/result_table.hpp"

#include <algorithm>
#include <cmath>

#include "adsegment/common/error.hpp"
#include "capping/replay/notes.hpp"

namespace adsegment::capping {

void add_total_columns(Table& table, const std::vector<ReplayResult>& rows, bool is_reweighted) {
  // A count is fractional where it is averaged over imputations.
  const auto add_count_column = [&](const char* name, double Totals::* count) {
    table.add_column(name, rows, [=](const ReplayResult& row) -> Index {
      return std::llround(row.totals.*count);
    });
  };
  const auto add_column = [&](const char* name, const auto& get_value) {
    table.add_column(name, rows,
                     [&](const ReplayResult& row) { return std::invoke(get_value, row.totals); });
  };
  const auto compute_ctr = [](const Totals& sum) {
    return sum.impressions > 0 ? sum.clicks / sum.impressions : kMissing;
  };
  add_count_column("impressions", &Totals::impressions);
  add_count_column("views", &Totals::views);
  if (is_reweighted) {
    add_column("clicks", &Totals::clicks);
  } else {
    add_count_column("clicks", &Totals::clicks);
  }
  add_column("cost", &Totals::cost);
  add_column("revenue", &Totals::revenue);
  add_column("profit", &Totals::get_profit);
  add_column("ctr", compute_ctr);
  add_column("score",
             [&](const Totals& sum) { return compute_ctr(sum) * sum.get_profit() * 10'000; });
  if (!is_reweighted) return;
  add_count_column("raw_clicks", &Totals::raw_clicks);
  add_column("raw_revenue", &Totals::raw_revenue);
  add_column("raw_cost", &Totals::raw_cost);
  add_column("raw_profit", [](const Totals& sum) { return sum.raw_revenue - sum.raw_cost; });
}

void add_interval_columns(Table& table, const std::vector<ReplayResult>& rows,
                          stats::Estimate ReplayResult::* value, const std::string& prefix) {
  table
      .add_column(prefix + "lower", rows,
                  [=](const ReplayResult& row) { return (row.*value).lower; })
      .add_column(prefix + "upper", rows,
                  [=](const ReplayResult& row) { return (row.*value).upper; });
}

void add_gain_column(Table& table, const std::vector<ReplayResult>& rows) {
  table.add_column("gain", rows, [](const ReplayResult& row) { return row.gain.value; });
}

void add_reach_and_note_columns(Table& table, const std::vector<ReplayResult>& rows,
                                const Strings& notes) {
  table.add_column("users_reached", rows, [](const ReplayResult& row) -> Index {
    return std::llround(row.reached_user_count);
  });
  table.add_column("frequency", rows, [](const ReplayResult& row) {
    return row.reached_user_count > 0 ? row.totals.impressions / row.reached_user_count : kMissing;
  });

  std::string common_note;
  for (const std::string& note : notes) common_note += (common_note.empty() ? "" : " ") + note;
  std::vector<Code> codes;
  codes.reserve(rows.size());
  for (const ReplayResult& row : rows) codes.push_back(row.has_few_clicks ? 1 : 0);
  Column column(Strings{common_note, common_note + (notes.empty() ? "" : " ") + kFewClicksNote});
  column.codes = std::move(codes);
  table.add_column("note", std::move(column));
}

Table make_replay_table(const Features& group_labels, const Table& leading_columns,
                        const std::vector<ReplayResult>& rows, const ReplayOptions& options) {
  Table table = leading_columns;
  add_total_columns(table, rows, options.is_reweighted());
  add_interval_columns(table, rows, &ReplayResult::profit, "");
  add_gain_column(table, rows);
  add_interval_columns(table, rows, &ReplayResult::gain, "gain_");
  add_reach_and_note_columns(table, rows, options.notes);
  return prepend_features(group_labels, table);
}

Table prepend_features(const Features& features, const Table& other_columns) {
  Table table;
  for (const Feature& feature : features) table.add_column(feature.name, feature.to_column());
  for (const auto& [name, column] : other_columns.get_columns()) {
    const auto has_same_name = [&column_name = name](const Feature& feature) {
      return feature.name == column_name;
    };
    if (std::any_of(features.begin(), features.end(), has_same_name)) {
      throw InputError("The result already has a column " + quote_text(name) +
                       ". Rename the feature.");
    }
    table.add_column(name, column);
  }
  return table;
}

}  // namespace adsegment::capping
