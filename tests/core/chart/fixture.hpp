#pragma once

#include <string>

#include "chart/source_table.hpp"
#include "inputs.hpp"

namespace adsegment::chart {

class ChartTest : public CoreTest {
 protected:
  SourceTable make_source(const Table::Columns& columns) const {
    return {"`x`", make_frame(columns), context};
  }
};

// Returns `column` of the marks of `chart` that have the type `mark` and belong to `series`.
inline Numbers get_mark_values(const Chart& chart, const std::string& mark,
                               const std::string& series, const std::string& column) {
  const Table marks = chart.build_marks_table();
  Numbers values;
  for (Index row = 0; row < marks.get_row_count(); ++row) {
    if (marks["mark"].get_text(row) == mark && marks["series"].get_text(row) == series)
      values.push_back(marks[column].get_number(row));
  }
  return values;
}

inline Strings get_tick_labels(const Axis& axis) {
  return to_strings(Table().add_column("label", axis.ticks, &Tick::label)["label"]);
}

inline Strings get_headings(const Chart& chart) {
  return to_strings(chart.build_panels_table()["heading"]);
}

inline Strings get_series_names(const Chart& chart) {
  return to_strings(chart.build_series_table()["series"]);
}

}  // namespace adsegment::chart
