#include "chart/chart.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "common/sequence.hpp"

namespace adsegment::chart {

Style get_series_style(Index index) {
  // The Okabe-Ito palette, which is distinguishable under the common colour vision deficiencies.
  constexpr std::array kColours = {"#0072B2", "#D55E00", "#009E73",
                                   "#CC79A7", "#E69F00", "#56B4E9"};
  constexpr std::array kDashes = {"solid", "dashed", "dotdash"};
  constexpr std::array kShapes = {"circle", "triangle", "square", "diamond"};
  return {kColours[index % kColours.size()], kDashes[index % kDashes.size()],
          kShapes[index % kShapes.size()]};
}

Style get_baseline_style() { return {"#333333", "dotted"}; }

void Chart::start_panel(std::string heading) { headings_.push_back(std::move(heading)); }

void Chart::select_series(const std::string& name, const Style& style, bool in_legend) {
  const auto has_name = [&](const Series& series) { return series.name == name; };
  current_series_ = std::find_if(series_.begin(), series_.end(), has_name) - series_.begin();
  if (current_series_ == std::ssize(series_)) series_.push_back({name, style, in_legend});
}

void Chart::add_mark(Mark mark, Point from, Point to) {
  rows_.push_back({mark, static_cast<std::int32_t>(headings_.size()), current_series_, from, to});
}

void Chart::add_values(Mark mark, const DataPoints& points) {
  for (const DataPoint& point : points) add_mark(mark, {point.x, point.y.value});
}

void Chart::add_intervals(const DataPoints& points) {
  const auto has_interval = [](const DataPoint& point) { return !is_missing(point.y.lower); };
  const Index interval_count = std::count_if(points.begin(), points.end(), has_interval);
  for (const DataPoint& point : points) {
    if (interval_count < 2 && !has_interval(point)) continue;
    add_mark(interval_count < 2 ? Mark::kSegment : Mark::kRibbon, {point.x, point.y.lower},
             {point.x, point.y.upper});
  }
}

void Chart::add_curve(const DataPoints& points) {
  add_intervals(points);
  if (points.size() > 1) add_values(Mark::kLine, points);
  add_values(Mark::kPoint, points);
}

Table Chart::build_marks_table() const {
  const Strings names = {"ribbon", "bar", "line", "segment", "point"};
  std::vector<MarkRow> rows = rows_;
  std::stable_sort(rows.begin(), rows.end(),
                   [](const MarkRow& a, const MarkRow& b) { return a.mark < b.mark; });
  return Table()
      .add_column("mark", rows,
                  [&](const MarkRow& row) { return names[static_cast<int>(row.mark)]; })
      .add_column("panel", rows, &MarkRow::panel)
      .add_column("series", rows, [&](const MarkRow& row) { return series_[row.series].name; })
      .add_column("x", rows, [](const MarkRow& row) { return row.from.x; })
      .add_column("y", rows, [](const MarkRow& row) { return row.from.y; })
      .add_column("x_end", rows, [](const MarkRow& row) { return row.to.x; })
      .add_column("y_end", rows, [](const MarkRow& row) { return row.to.y; });
}

Table Chart::build_series_table() const {
  std::vector<std::int32_t> flags(series_.size());
  std::transform(series_.begin(), series_.end(), flags.begin(), std::mem_fn(&Series::in_legend));
  Column legend_flags(flags);
  legend_flags.type = "bool";
  return Table()
      .add_column("series", series_, &Series::name)
      .add_column("colour", series_, [](const Series& series) { return series.style.colour; })
      .add_column("dash", series_, [](const Series& series) { return series.style.dash; })
      .add_column("shape", series_, [](const Series& series) { return series.style.shape; })
      .add_column("listed", legend_flags);
}

Table Chart::build_panels_table() const {
  return Table()
      .add_column("panel", make_sequence<std::int32_t>(std::ssize(headings_), 1))
      .add_column("heading", headings_);
}

Table Chart::build_axes_table() const {
  return Table()
      .add_column("axis", Strings{"x", "y"})
      .add_column("label", Strings{x.label, y.label})
      .add_column("scale", Strings{x.scale, y.scale});
}

Table Chart::build_ticks_table() const {
  std::vector<Tick> ticks = x.ticks;
  ticks.insert(ticks.end(), y.ticks.begin(), y.ticks.end());
  Strings axes(x.ticks.size(), "x");
  axes.resize(ticks.size(), "y");
  return Table()
      .add_column("axis", axes)
      .add_column("at", ticks, &Tick::position)
      .add_column("label", ticks, &Tick::label);
}

}  // namespace adsegment::chart
