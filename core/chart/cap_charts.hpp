#pragma once

#include "chart/source_table.hpp"

namespace adsegment::chart {

// Returns a histogram of the number of views before a click. `views` has one element per click.
Chart make_views_chart(std::vector<std::int32_t> views);

// Plots profit against cap. `curve` is a result of frequency_curve(); the columns that precede
// `cap` identify the panels.
Chart make_profit_chart(const SourceTable& curve);

// Plots the gain of each method. `comparison` is a result of compare_caps().
Chart make_comparison_chart(const SourceTable& comparison);

}  // namespace adsegment::chart
