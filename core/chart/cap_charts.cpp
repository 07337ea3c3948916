#include "chart/cap_charts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "adsegment/common/interrupt.hpp"
#include "adsegment/common/limits.hpp"
#include "chart/layout.hpp"

namespace adsegment::chart {
namespace {

struct ProfitCurve {
  std::string heading;
  // Sorted by ascending cap, so the uncapped point (infinite cap) is last.
  DataPoints profits;
  double impressions = 0;
};

std::vector<ProfitCurve> read_profit_curves(const SourceTable& table) {
  const Field caps = table.get_field("cap");
  const DataPoints profits = table.get_points("cap", "profit");
  const Array<double> impressions = table.get_numbers("impressions");
  Table group_columns;
  for (const std::string& name : table.get_column_names()) {
    if (name == "cap") break;
    group_columns.add_column(name, table.get_field(name).column);
  }
  std::vector<ProfitCurve> curves;
  std::map<Strings, Index> index_by_key;
  for (const Index row : make_interruptible_range(std::ssize(profits))) {
    const double cap = profits[row].x;
    if (!(cap >= 1) || (cap > kMaxCount && std::isfinite(cap))) {
      caps.throw_row_error(row, "this is not a cap of a curve. Omit the row.");
    }
    Strings key;
    for (const auto& column : group_columns.get_columns())
      key.push_back(format_label(column.second, row, kMaxCount));
    const auto [entry, is_new] = index_by_key.emplace(key, std::ssize(curves));
    if (is_new) {
      std::string& heading = curves.emplace_back().heading;
      for (const auto& [name, column] : group_columns.get_columns()) {
        heading += (heading.empty() ? "" : "\n") + name + ": " + format_label(column, row, 16);
      }
    }
    ProfitCurve& curve = curves[entry->second];
    curve.profits.push_back(profits[row]);
    curve.impressions = std::max(curve.impressions, impressions[row]);
  }
  for (ProfitCurve& curve : curves) {
    DataPoints& points = curve.profits;
    std::sort(points.begin(), points.end(), [](auto& a, auto& b) { return a.x < b.x; });
    const auto has_same_cap = [](auto& a, auto& b) { return a.x == b.x; };
    if (std::adjacent_find(points.begin(), points.end(), has_same_cap) != points.end()) {
      caps.throw_column_error(
          "a curve has the same cap twice. Put the grouping columns before `cap`.");
    }
  }
  return curves;
}

// Adds a panel for `curve` and returns its largest finite cap.
double add_profit_panel(Chart& chart, ProfitCurve curve) {
  DataPoints& points = curve.profits;
  double uncapped_profit = kMissing;
  if (std::isinf(points.back().x)) {
    uncapped_profit = points.back().y.value;
    points.pop_back();
  }
  if (points.empty()) throw InputError("A curve has no row with a cap. Give all of its rows.");
  chart.start_panel(curve.heading);
  chart.select_series("With the cap", get_series_style(0));
  chart.add_intervals(points);
  chart.add_values(points.size() > 1 ? Mark::kLine : Mark::kPoint, points);
  const DataPoint best = *std::max_element(points.begin(), points.end(),
                                           [](auto& a, auto& b) { return a.y.value < b.y.value; });
  if (!(best.y.value <= uncapped_profit)) {
    chart.select_series("Highest profit", get_series_style(1));
    chart.add_values(Mark::kPoint, {best});
  }
  if (!is_missing(uncapped_profit)) {
    chart.select_series("No cap", get_baseline_style());
    chart.add_values(Mark::kLine,
                     {{1, {uncapped_profit}}, {std::max(2.0, points.back().x), {uncapped_profit}}});
  }
  return points.back().x;
}

}  // namespace

Chart make_views_chart(std::vector<std::int32_t> views) {
  constexpr Index kMaxBars = 40;
  if (views.empty()) throw InputError("There is no click to draw. Give a log that has some.");
  sort_interruptibly(views.begin(), views.end());
  const Index click_count = std::ssize(views);
  // Truncates at the 99th percentile, so that outliers do not compress the other bars.
  const Index last_bar = std::clamp<Index>(views[click_count * 99 / 100], 1, kMaxBars);
  std::vector<double> counts(last_bar + 1);
  for (const Index count : views) ++counts[std::min(count, last_bar)];
  const double mean =
      std::accumulate(views.begin(), views.end(), 0.0) / static_cast<double>(click_count);

  Chart chart;
  chart.title = "Views before a click";
  chart.notes = {format_count(click_count, "click") + " came after " + format_number(mean, 3) +
                 " views on average, and half by view " +
                 format_integer(views[(click_count - 1) / 2]) + "."};
  chart.x = {"Views of the campaign since the last click, the clicked one included"};
  chart.y = {"Share of clicks", "percent"};
  chart.start_panel();
  chart.select_series("Clicks", get_series_style(0), false);
  const Index step = last_bar > kMaxBars / 2 ? 5 : 1;
  for (Index count = 1; count <= last_bar; ++count) {
    const auto x = static_cast<double>(count);
    chart.add_mark(Mark::kBar, {x - 0.4, 0},
                   {x + 0.4, counts[count] / static_cast<double>(click_count)});
    if (count == 1 || count == last_bar || (count % step == 0 && last_bar - count > step / 2)) {
      chart.x.ticks.push_back({x, format_integer(count)});
    }
  }
  if (views.back() > last_bar) chart.x.ticks.back().label += '+';
  return chart;
}

Chart make_profit_chart(const SourceTable& curve) {
  std::vector<ProfitCurve> curves = read_profit_curves(curve);
  Chart chart;
  chart.title = "Profit against the frequency cap";
  chart.notes = {std::string(curve.has_column("lower") ? "With 95% intervals. " : "") +
                 "The highest profit is flattered: it is picked on the clicks that score it."};
  if (std::ssize(curves) > kMaxPanels) {
    chart.notes.push_back("The " + format_integer(kMaxPanels) + " of " +
                          format_count(std::ssize(curves), "group") +
                          " with the most impressions.");
    std::stable_sort(curves.begin(), curves.end(),
                     [](auto& a, auto& b) { return a.impressions > b.impressions; });
    curves.resize(kMaxPanels);
  }
  double max_cap = 2;
  for (const ProfitCurve& profit_curve : curves)
    max_cap = std::max(max_cap, add_profit_panel(chart, profit_curve));
  // Ticks are 1, 2, 5, 10, ..., or only powers of ten if the labels would overlap.
  const double tick_ratio = max_cap > (curves.size() > 2 ? 100 : 1000) ? 9 : 1.5;
  std::vector<double> ticks = {1};
  while (round_up_to_tick(tick_ratio * ticks.back()) <= max_cap) {
    ticks.push_back(round_up_to_tick(tick_ratio * ticks.back()));
  }
  chart.x = make_log_axis("Cap", ticks);
  chart.y = {"Profit"};
  arrange_panels(chart, std::ssize(curves), 2.2);
  return chart;
}

Chart make_comparison_chart(const SourceTable& comparison) {
  constexpr Index kMaxMethods = 100;
  const Field methods = comparison.get_field("method");
  if (methods.size() > kMaxMethods) {
    methods.throw_column_error("a chart holds " + format_count(kMaxMethods, "method") +
                               ". Give fewer rows.");
  }
  const DataPoints gains = comparison.get_points("gain", "gain");
  Chart chart;
  chart.title = "What each way of capping gains";
  chart.notes = {"Trained before the split and replayed after it, with paired 95% intervals."};
  chart.x = {"Profit over no cap"};
  chart.height = 2 + 0.35 * static_cast<double>(methods.size());
  chart.start_panel();
  for (Index row = 0; row < methods.size(); ++row) {
    const auto y = static_cast<double>(methods.size() - row);
    const stats::Estimate gain = gains[row].y;
    chart.y.ticks.push_back({y, format_label(methods.column, row, 40)});
    chart.select_series("Gain", {"#85B6DA"}, false);
    chart.add_mark(Mark::kBar, {0, y - 0.35}, {gain.value, y + 0.35});
    chart.select_series("Interval", {"#333333"}, false);
    chart.add_mark(Mark::kSegment, {gain.lower, y}, {gain.upper, y});
    chart.add_mark(Mark::kPoint, {gain.value, y});
  }
  return chart;
}

}  // namespace adsegment::chart
