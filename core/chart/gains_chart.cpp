#include "chart/gains_chart.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "chart/layout.hpp"

namespace adsegment::chart {
namespace {

// Returns at most six values: `best_k` and an evenly spaced sample of the sorted `k_values`.
std::vector<Index> sample_k_values(const std::vector<Index>& k_values, Index best_k) {
  constexpr Index kStepCount = 4;
  if (std::ssize(k_values) <= kStepCount + 2) return k_values;
  std::vector<Index> sampled = {best_k};
  for (Index step = 0; step <= kStepCount; ++step) {
    sampled.push_back(k_values[step * (std::ssize(k_values) - 1) / kStepCount]);
  }
  return sampled;
}

// One line of the chart: the rows of a gains table whose group label equals `value`.
struct GainsLine {
  std::string value;
  std::string name;
  bool has_interval;
};

// Plots `lines`, which are groups of `group_column`. The last line is highlighted: solid and drawn
// on top.
Chart make_gains_chart(const SourceTable& gains, const std::string& group_column,
                       const std::vector<GainsLine>& lines) {
  Chart chart;
  chart.title = "What targeting gains on held-out users";
  chart.x = {"Reach: the share of each ad's impressions that is bought", "percent"};
  chart.y = {"", "percent"};
  chart.column_count = 2;
  const Column labels = gains.get_field(group_column).column;
  const auto add_panel = [&](const char* heading, const DataPoints& points, bool is_change) {
    chart.start_panel(heading);
    for (Index i = 0; i < std::ssize(lines); ++i) {
      const DataPoints line_points = filter_points(
          points, [&](Index row) { return format_label(labels, row) == lines[i].value; });
      chart.select_series(lines[i].name, get_series_style((i + 1) % std::ssize(lines)));
      if (is_change && lines[i].has_interval) chart.add_intervals(line_points);
      chart.add_values(Mark::kLine, line_points);
      chart.add_values(Mark::kPoint, line_points);
    }
    chart.select_series("Unsegmented", get_baseline_style());
    chart.add_values(Mark::kLine, {{0, {0}}, {1, {is_change ? 0.0 : 1.0}}});
  };
  add_panel("Lift in click rate", gains.get_points("reach", "lift"), true);
  if (gains.has_column("cpc_change")) {
    add_panel("Change in cost per click", gains.get_points("reach", "cpc_change", "cpc_"), true);
    add_panel("Change in cost per impression", gains.get_points("reach", "cpm_change", "cpm_"),
              true);
    chart.height *= 1.6;
  }
  add_panel("Share of clicks won", gains.get_points("reach_observed", "recall"), false);
  return chart;
}

}  // namespace

Chart make_plan_gains_chart(const SourceTable& gains) {
  const std::map<std::string, std::string> names = {{"segments", "Segments"},
                                                    {"tiered_segments", "Tiered segments"},
                                                    {"scores", "Scores"},
                                                    {"activity", "Activity alone"},
                                                    {"past_ctr", "Past CTR alone"}};
  const Column methods = gains.get_field("method").column;
  std::vector<GainsLine> lines;
  for (Index row = 0; row < methods.size(); ++row) {
    const std::string method = format_label(methods, row);
    if (!names.contains(method) || std::ranges::count(lines, method, &GainsLine::value) > 0)
      continue;
    lines.push_back({method, names.at(method), lines.empty()});
  }
  if (lines.empty())
    throw InputError("The gains have no row of a plan's methods. Give the plan's own table.");
  // The first method of the table is the best, and the last line is highlighted.
  std::ranges::rotate(lines, lines.begin() + 1);
  Chart chart = make_gains_chart(gains, "method", lines);
  chart.notes = {"Each ad buys its best users first. The ribbon is the 95% interval of " +
                 quote_text(lines.back().name) + "."};
  return chart;
}

Chart make_study_gains_chart(const SourceTable& gains, Index best_k, std::vector<Index> k_values) {
  const Array<std::int32_t> column = gains.get_counts("k");
  const std::set<Index> available_k_values(column.begin(), column.end());
  if (k_values.empty())
    k_values = sample_k_values({available_k_values.begin(), available_k_values.end()}, best_k);
  const std::set<Index> plotted_k_values(k_values.begin(), k_values.end());
  if (std::ssize(plotted_k_values) > kDistinctStyleCount) {
    throw InputError("`k` has more values than can be told apart. Give at most " +
                     format_integer(kDistinctStyleCount) + ".");
  }
  const Index highlighted_k = plotted_k_values.contains(best_k) ? best_k : k_values.front();
  const auto make_line = [&](Index k) {
    const std::string value = std::to_string(k);
    return GainsLine{
        value, "k = " + value + (k == best_k && available_k_values.size() > 1 ? " (best)" : ""),
        k == highlighted_k};
  };
  std::vector<GainsLine> lines;
  for (const Index k : plotted_k_values) {
    if (k != highlighted_k) lines.push_back(make_line(k));
  }
  lines.push_back(make_line(highlighted_k));
  Chart chart = make_gains_chart(gains, "k", lines);
  chart.notes = {"Each ad buys its best segments first. The ribbon is the 95% interval at k = " +
                 std::to_string(highlighted_k) + "."};
  if (plotted_k_values.size() < available_k_values.size()) {
    chart.notes.push_back("Showing " + format_integer(std::ssize(plotted_k_values)) +
                          " of the study's " + format_integer(std::ssize(available_k_values)) +
                          " values of k.");
  }
  return chart;
}

}  // namespace adsegment::chart
