#include "chart/study_charts.hpp"

#include <cmath>
#include <set>

#include "chart/layout.hpp"
#include "evaluation/choice.hpp"

namespace adsegment::chart {
namespace {

Chart make_chart_with_k_axis(const SourceTable& table, const std::string& y_scale) {
  const Array<std::int32_t> column = table.get_counts("k");
  const std::set<double> k_values(column.begin(), column.end());
  Chart chart;
  chart.x = make_log_axis("Number of segments, k", {k_values.begin(), k_values.end()});
  chart.y = {"", y_scale};
  return chart;
}

// Adds the baseline through `points`. A single point is extended to a short horizontal line.
void add_baseline(Chart& chart, DataPoints points) {
  constexpr double kExtensionFactor = 1.3;
  if (points.empty()) return;
  if (points.size() == 1) {
    const DataPoint point = points.front();
    points = {{point.x / kExtensionFactor, point.y}, {point.x * kExtensionFactor, point.y}};
  }
  chart.select_series("Unsegmented", get_baseline_style());
  chart.add_values(Mark::kLine, points);
}

class SummaryTable {
 public:
  SummaryTable(const SourceTable& summary, NamedRule rule)
      : points_(summary.get_points("k", "value")),
        estimate_(summary.get_field("estimate").column),
        metric_(summary.get_field("metric").column),
        select_by_(summary.get_field("select_by").column),
        constraint_(summary.get_field("constraint").column),
        rule_(std::move(rule)) {}

  // Adds no panel if the summary has no rows for `metric`.
  void add_panel(Chart& chart, const std::string& metric, const std::string& heading) const {
    if (find_points(metric, "in_sample").empty()) return;
    chart.start_panel(heading);
    const Strings estimates = {"held_out", "in_sample", "shuffled"};
    const Strings names = {"Held out", "In sample", "In sample, labels shuffled"};
    for (Index i = 0; i < std::ssize(estimates); ++i) {
      DataPoints points = find_points(metric, estimates[i]);
      if (points.empty()) continue;
      // With a single k, offset x so that the intervals do not overlap.
      if (points.size() == 1) points[0].x *= std::pow(1.05, i - 1);
      chart.select_series(names[i], get_series_style(i));
      chart.add_curve(points);
    }
    add_baseline(chart, find_points(metric, "unsegmented"));
  }

 private:
  DataPoints find_points(const std::string& metric, const std::string& estimate) const {
    return filter_points(points_, [&](Index row) {
      return format_label(metric_, row, kMaxMetricNameLength) == metric &&
             format_label(estimate_, row) == estimate &&
             (rule_.select_by.empty() || (format_label(select_by_, row) == rule_.select_by &&
                                          format_label(constraint_, row) == rule_.constraint));
    });
  }

  static constexpr Index kMaxMetricNameLength = 100;
  DataPoints points_;
  Column estimate_;
  Column metric_;
  Column select_by_;
  Column constraint_;
  NamedRule rule_;
};

}  // namespace

Chart make_lift_chart(const SourceTable& gains, Index best_k) {
  const double primary_reach = evaluation::kReachLevels[evaluation::kPrimaryReachIndex];
  const Array<double> reach = gains.get_numbers("reach");
  DataPoints lifts = filter_points(gains.get_points("k", "lift"),
                                   [&](Index row) { return reach[row] == primary_reach; });
  Chart chart = make_chart_with_k_axis(gains, "percent");
  chart.title = "Held-out lift at " + format_percent(primary_reach) + " reach";
  chart.notes = {
      "With 95% intervals. The best k is the smallest within one standard error of the "
      "highest lift."};
  chart.y.label = "Lift in click rate";
  chart.start_panel();
  chart.select_series("Held out", get_series_style(0));
  chart.add_curve(lifts);
  chart.select_series("Best k: " + std::to_string(best_k), get_series_style(1));
  for (DataPoint& lift : lifts) {
    if (lift.x == static_cast<double>(best_k)) {
      chart.add_values(Mark::kLine, {{lift.x, {0}}, lift});
      chart.add_values(Mark::kPoint, {lift});
    }
    lift.y = {0};
  }
  add_baseline(chart, lifts);
  return chart;
}

Chart make_metrics_chart(const SourceTable& summary, const NamedRule& rule) {
  Chart chart = make_chart_with_k_axis(summary, "percent");
  chart.title = "Held-out and in-sample figures";
  chart.notes = {rule.format_description(),
                 "Intervals are 95%. Shuffled labels show what noise alone scores in sample."};
  const SummaryTable summary_table(summary, rule);
  summary_table.add_panel(chart, "lift", "Lift");
  summary_table.add_panel(chart, "precision", "Precision");
  summary_table.add_panel(chart, "recall", "Recall");
  summary_table.add_panel(chart, "f", "F");
  arrange_panels(chart, chart.build_panels_table().get_row_count(), 2.4);
  return chart;
}

Chart make_entropy_chart(const SourceTable& summary) {
  Chart chart = make_chart_with_k_axis(summary, "linear");
  chart.title = "How concentrated clicks and tokens are";
  chart.notes = {"Lower is more concentrated: an ad's clicks over segments, or a segment's tokens.",
                 "Intervals are 95%."};
  chart.y.label = "Entropy";
  const SummaryTable summary_table(summary, {});
  summary_table.add_panel(chart, "click_entropy", "Clicks (bits)");
  summary_table.add_panel(chart, "click_entropy_per_impression", "Clicks per impression (bits)");
  summary_table.add_panel(chart, "token_entropy", "Tokens (nats)");
  arrange_panels(chart, chart.build_panels_table().get_row_count(), 2.4);
  return chart;
}

}  // namespace adsegment::chart
