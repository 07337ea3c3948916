// A declarative chart description. The core makes all layout decisions, so a host only renders
// five mark types.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "adsegment/table/table.hpp"
#include "common/format.hpp"
#include "stats/mean.hpp"

namespace adsegment::chart {

struct Tick {
  double position;
  std::string label;
};

struct Axis {
  std::string label;
  // "linear", "percent" or "log".
  std::string scale = "linear";
  // If empty, the host chooses the tick positions.
  std::vector<Tick> ticks = {};  // NOLINT(readability-redundant-member-init): braces may omit it.
};

// Series differ in dash and shape as well as colour, to remain distinguishable in greyscale.
struct Style {
  std::string colour;
  std::string dash = "solid";
  std::string shape = "circle";
};

constexpr Index kDistinctStyleCount = 12;
Style get_series_style(Index index);
// Returns the style of reference lines.
Style get_baseline_style();

// Mark types, in drawing order.
enum class Mark : std::uint8_t { kRibbon, kBar, kLine, kSegment, kPoint };

struct Point {
  double x;
  double y;
};

struct DataPoint {
  double x;
  stats::Estimate y;
};
using DataPoints = std::vector<DataPoint>;

class Chart {
 public:
  static constexpr const char* kKind = "chart";
  // No API function accepts a chart as an argument, so no fields are serialized.
  template <class Self, class Visit>
  static void visit_fields(Self& /*self*/, Visit& /*visit*/) {}

  std::string title;
  Strings notes;
  Axis x;
  Axis y;
  std::int32_t column_count = 1;
  // `width` and `height` are in inches.
  double width = 8;
  double height = 4.5;

  // Starts a panel that receives subsequent marks. Panels share the x range and have separate y
  // ranges.
  void start_panel(std::string heading = "");
  // Assigns subsequent marks to the series `name`. A new series appears in the legend if
  // `in_legend`.
  void select_series(const std::string& name, const Style& style, bool in_legend = true);

  // `from` and `to` are the opposite corners of a bar or the endpoints of a segment. A ribbon spans
  // `from.y` to `to.y` at `from.x`. Missing values leave a gap.
  void add_mark(Mark mark, Point from, Point to = {kMissing, kMissing});
  void add_values(Mark mark, const DataPoints& points);
  // Adds the intervals of `points` as a ribbon, or as a segment if only one point has an interval.
  void add_intervals(const DataPoints& points);
  // Adds intervals, a line and point marks for `points`.
  void add_curve(const DataPoints& points);

  // Columns: mark, panel, series, x, y, x_end, y_end.
  Table build_marks_table() const;
  // Columns: series, colour, dash, shape, listed.
  Table build_series_table() const;
  // Columns: panel, heading.
  Table build_panels_table() const;
  // Columns: axis, label, scale.
  Table build_axes_table() const;
  // Columns: axis, at, label.
  Table build_ticks_table() const;

 private:
  struct Series {
    std::string name;
    Style style;
    bool in_legend;
  };
  struct MarkRow {
    Mark mark;
    std::int32_t panel;
    Index series;
    Point from;
    Point to;
  };

  Strings headings_;
  std::vector<Series> series_;
  Index current_series_ = 0;
  std::vector<MarkRow> rows_;
};

}  // namespace adsegment::chart
