#pragma once

#include <string>
#include <utility>

#include "adsegment/common/error.hpp"
#include "chart/chart.hpp"
#include "table/reader.hpp"

namespace adsegment::chart {

// A result table passed back by the host. The user may have filtered or edited the table.
class SourceTable {
 public:
  SourceTable(const std::string& name, const Frame& frame, const Context& context)
      : names_(frame.names), reader_(name, frame, {}), context_(&context) {}

  const Strings& get_column_names() const { return names_; }
  bool has_column(const std::string& name) const { return reader_.has_column(name); }

  Field get_field(const std::string& name) const {
    if (!has_column(name)) {
      throw InputError(reader_.get_table_name() + " has no column " + quote_text(name) +
                       ", which this chart needs. Give the table with all of its columns.");
    }
    Field result = reader_.read_required_field(name);
    if (result.size() == 0) throw InputError(reader_.get_table_name() + " has no rows to draw.");
    if (result.column.is_text()) validate_text(result, *context_);
    return result;
  }

  Array<double> get_numbers(const std::string& name) const {
    return read_numbers(get_field(name), *context_);
  }

  Array<std::int32_t> get_counts(const std::string& name) const {
    return read_counts(get_field(name), *context_);
  }

  // Returns the points of column `y` against column `x`, with intervals if the table has the
  // columns `lower` and `upper` after `interval_prefix`.
  DataPoints get_points(const std::string& x, const std::string& y,
                        const std::string& interval_prefix = "") const {
    const Array<double> x_values = get_numbers(x);
    const Array<double> y_values = get_numbers(y);
    DataPoints points(x_values.size());
    for (Index row = 0; row < x_values.size(); ++row)
      points[row] = {x_values[row], {y_values[row]}};
    if (!has_column(interval_prefix + "lower") || !has_column(interval_prefix + "upper"))
      return points;
    const Array<double> lower = get_numbers(interval_prefix + "lower");
    const Array<double> upper = get_numbers(interval_prefix + "upper");
    for (Index row = 0; row < x_values.size(); ++row)
      points[row].y = {y_values[row], lower[row], upper[row]};
    return points;
  }

 private:
  Strings names_;
  TableReader reader_;
  const Context* context_;
};

// Returns the elements of `points` for which `predicate(row)` is true.
template <class Predicate>
DataPoints filter_points(const DataPoints& points, const Predicate& predicate) {
  DataPoints filtered;
  for (Index row = 0; row < std::ssize(points); ++row) {
    if (predicate(row)) filtered.push_back(points[row]);
  }
  return filtered;
}

}  // namespace adsegment::chart
