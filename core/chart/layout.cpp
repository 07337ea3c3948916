#include "chart/layout.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "adsegment/common/error.hpp"

namespace adsegment::chart {
namespace {

std::string truncate_label(std::string_view text, Index max_length) {
  std::string label;
  Index character_count = 0;
  for (const char byte : text) {
    const bool starts_character = (byte & 0xc0) != 0x80;
    if (starts_character && ++character_count > max_length) return label + "...";
    label += static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
  }
  return label;
}

}  // namespace

double round_up_to_tick(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  for (const double step : {1, 2, 5}) {
    if (step * power >= value) return step * power;
  }
  return 10 * power;
}

Axis make_log_axis(std::string label, const std::vector<double>& values) {
  constexpr double kMaxTicks = 11;
  Axis axis{std::move(label), "log"};
  const double min_ratio = std::pow(values.back() / values.front(), 1 / kMaxTicks);
  for (const double value : values) {
    if (!axis.ticks.empty() && value < axis.ticks.back().position * min_ratio) continue;
    axis.ticks.push_back({value, format_integer(std::llround(value))});
  }
  return axis;
}

std::string format_label(const Column& column, Index row, Index max_length) {
  if (column.is_text()) {
    return column.get_text(row).empty() ? "missing"
                                        : truncate_label(column.get_text(row), max_length);
  }
  const double value = column.get_number(row);
  if (is_missing(value)) return "missing";
  if (column.type == "bool") return value != 0 ? "yes" : "no";
  if (column.type == "time") return format_timestamp(value);
  // Converting a 64-bit id to double could round it.
  const auto* int64_values = std::get_if<Array<std::int64_t>>(&column.values);
  return int64_values != nullptr ? std::to_string((*int64_values)[column.get_value_index(row)])
                                 : format_number(value);
}

void arrange_panels(Chart& chart, Index panel_count, double row_height) {
  if (panel_count == 0)
    throw InputError("`x` has no rows for this chart. Pass the tables of `x` unfiltered.");
  constexpr Index kMaxColumns = 4;
  constexpr double kTitlesHeight = 1.5;
  const Index row_count = panel_count == 4 ? 2 : (panel_count + kMaxColumns - 1) / kMaxColumns;
  chart.column_count = static_cast<std::int32_t>((panel_count + row_count - 1) / row_count);
  chart.width = std::max(8.0, 2.5 * chart.column_count);
  chart.height = std::max(4.5, kTitlesHeight + row_height * static_cast<double>(row_count));
}

}  // namespace adsegment::chart
