#include "chart/ads_chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "chart/layout.hpp"

namespace adsegment::chart {
namespace {

constexpr Index kBinCount = 20;
constexpr int kTickIntervalCount = 5;
// The marginal histograms are drawn beyond the end of each axis, between these multiples of the
// axis length.
constexpr double kMarginStart = 1.03;
constexpr double kMarginEnd = 1.25;

using Histogram = std::array<Index, kBinCount>;

// Returns (recall, precision) for each ad that has both values. `prefix` selects the columns.
std::vector<Point> collect_defined_points(const Table& ads, const std::string& prefix) {
  const Column& recall = ads[prefix + "recall"];
  const Column& precision = ads[prefix + "precision"];
  std::vector<Point> points;
  for (Index ad = 0; ad < ads.get_row_count(); ++ad) {
    const Point point{recall.get_number(ad), precision.get_number(ad)};
    if (!is_missing(point.x) && !is_missing(point.y)) points.push_back(point);
  }
  return points;
}

struct JointHistogram {
  std::array<Histogram, kBinCount> cells{};
  Histogram by_recall{};
  Histogram by_precision{};
  Index max_cell_count = 0;

  JointHistogram(const std::vector<Point>& points, double y_max) {
    const auto get_bin = [](double share) {
      return std::min(static_cast<Index>(share * kBinCount), kBinCount - 1);
    };
    for (const Point point : points) {
      const Index column = get_bin(point.x);
      const Index row = get_bin(point.y / y_max);
      max_cell_count = std::max(max_cell_count, ++cells[column][row]);
      ++by_recall[column];
      ++by_precision[row];
    }
  }
};

// Maps cell counts to colour classes. Class bounds grow geometrically, because a few cells contain
// most ads.
class ColourScale {
 public:
  explicit ColourScale(Index max_count) {
    const double root = std::pow(static_cast<double>(max_count + 1), 1.0 / kColours.size());
    const Index factor = std::max<Index>(2, std::llround(std::ceil(root)));
    while (class_starts_.back() <= max_count)
      class_starts_.push_back(class_starts_.back() * factor);
  }

  Index size() const { return std::ssize(class_starts_) - 1; }
  Index find_class(Index count) const {
    return std::upper_bound(class_starts_.begin(), class_starts_.end(), count) -
           class_starts_.begin() - 1;
  }
  void select_series(Chart& chart, Index class_index) const {
    const Index class_max = class_starts_[class_index + 1] - 1;
    const std::string range_prefix = class_max > class_starts_[class_index]
                                         ? format_integer(class_starts_[class_index]) + " to "
                                         : "";
    const Index colour_index = (class_index + 1) * std::ssize(kColours) / size() - 1;
    chart.select_series(range_prefix + format_count(class_max, "ad"), {kColours[colour_index]});
  }

 private:
  // A single-hue sequential palette, from light to dark.
  static constexpr std::array kColours = {"#BFD9EC", "#85B6DA", "#4A8FC2", "#1C5F96", "#0A2F52"};
  std::vector<Index> class_starts_ = {1};
};

void add_panel(Chart& chart, const JointHistogram& histogram, const ColourScale& colour_scale,
               double y_max) {
  const auto get_bin_edge = [](Index bin) { return static_cast<double>(bin) / kBinCount; };
  const auto compute_bar_end = [](const Histogram& counts, Index bin) {
    const auto max_count = static_cast<double>(*std::max_element(counts.begin(), counts.end()));
    return kMarginStart +
           (kMarginEnd - kMarginStart) * static_cast<double>(counts[bin]) / max_count;
  };
  for (Index column = 0; column < kBinCount; ++column) {
    for (Index row = 0; row < kBinCount; ++row) {
      if (histogram.cells[column][row] == 0) continue;
      colour_scale.select_series(chart, colour_scale.find_class(histogram.cells[column][row]));
      chart.add_mark(Mark::kBar, {get_bin_edge(column), y_max * get_bin_edge(row)},
                     {get_bin_edge(column + 1), y_max * get_bin_edge(row + 1)});
    }
  }
  chart.select_series("Histogram", {"#999999"}, false);
  for (Index bin = 0; bin < kBinCount; ++bin) {
    if (histogram.by_recall[bin] > 0) {
      chart.add_mark(Mark::kBar, {get_bin_edge(bin), y_max * kMarginStart},
                     {get_bin_edge(bin + 1), y_max * compute_bar_end(histogram.by_recall, bin)});
    }
    if (histogram.by_precision[bin] > 0) {
      chart.add_mark(Mark::kBar, {kMarginStart, y_max * get_bin_edge(bin)},
                     {compute_bar_end(histogram.by_precision, bin), y_max * get_bin_edge(bin + 1)});
    }
  }
  chart.add_mark(Mark::kSegment, {0, y_max * kMarginStart}, {1, y_max * kMarginStart});
  chart.add_mark(Mark::kSegment, {kMarginStart, 0}, {kMarginStart, y_max});
}

Axis make_percent_axis(const std::string& label, double y_max) {
  Axis axis{label};
  for (int step = 0; step <= kTickIntervalCount; ++step) {
    axis.ticks.push_back(
        {y_max * step / kTickIntervalCount, format_percent(y_max * step / kTickIntervalCount)});
  }
  return axis;
}

}  // namespace

Chart make_ads_chart(const Table& ads, Index k, const NamedRule& rule, bool in_sample) {
  std::vector<std::vector<Point>> panels = {collect_defined_points(ads, "")};
  if (panels[0].empty()) {
    throw InputError("No ad has a precision and a recall to draw. That takes more clicks.");
  }
  if (in_sample) panels.push_back(collect_defined_points(ads, "shuffled_"));
  double max_precision = 0;
  for (const auto& points : panels) {
    for (const Point point : points) max_precision = std::max(max_precision, point.y);
  }
  const double y_max =
      max_precision > 0 ? kTickIntervalCount * round_up_to_tick(max_precision / kTickIntervalCount)
                        : 1;
  std::vector<JointHistogram> histograms;
  Index max_cell_count = 0;
  for (const auto& points : panels) {
    max_cell_count =
        std::max(max_cell_count, histograms.emplace_back(points, y_max).max_cell_count);
  }

  Chart chart;
  chart.title = "Ads by recall and precision, with " + format_count(k, "segment");
  chart.notes = {rule.format_description(),
                 format_integer(std::ssize(panels[0])) + " of " +
                     format_count(ads.get_row_count(), "ad") +
                     " have both figures. The margins hold a histogram of each."};
  chart.x = make_percent_axis("Recall: the segment's share of the ad's clicks", 1);
  chart.y = make_percent_axis("Precision: the segment's click rate", y_max);
  chart.column_count = static_cast<std::int32_t>(panels.size());
  chart.width = in_sample ? 10 : 7;
  chart.height = 6;
  const ColourScale colour_scale(max_cell_count);
  // The legend lists series in the order of their first use.
  for (Index class_index = 0; class_index < colour_scale.size(); ++class_index)
    colour_scale.select_series(chart, class_index);
  const Strings headings = {in_sample ? "In sample" : "Held out", "In sample, labels shuffled"};
  for (Index panel = 0; panel < std::ssize(histograms); ++panel) {
    chart.start_panel(headings[panel]);
    add_panel(chart, histograms[panel], colour_scale, y_max);
  }
  return chart;
}

}  // namespace adsegment::chart
