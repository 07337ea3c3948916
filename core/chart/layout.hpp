// Axes, labels and grids that several charts share.
#pragma once

#include "chart/chart.hpp"

namespace adsegment::chart {

// With more panels, each would be too small to read.
constexpr Index kMaxPanels = 12;

// Returns the smallest number of the form {1, 2, 5} * 10^n that is at least `value`.
double round_up_to_tick(double value);

// Returns a logarithmic axis with ticks at `values`, which must be ascending integers. A value too
// close to the previous tick is omitted.
Axis make_log_axis(std::string label, const std::vector<double>& values);

// Formats the value at `row` of `column` as a single-line label. Text is truncated to `max_length`
// characters.
std::string format_label(const Column& column, Index row, Index max_length = 24);

// Sets the column count and size of `chart` for a grid of `panel_count` panels, each `row_height`
// inches high.
void arrange_panels(Chart& chart, Index panel_count, double row_height);

}  // namespace adsegment::chart
