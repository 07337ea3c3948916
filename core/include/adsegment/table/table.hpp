#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "adsegment/common/interrupt.hpp"
#include "adsegment/table/column.hpp"
#include "adsegment/table/partitioning.hpp"

namespace adsegment::inline table {

class TableSource;
struct Frame;

// A result table: named columns of equal length.
class Table {
 public:
  using Columns = std::vector<std::pair<std::string, Column>>;

  Table& add_column(std::string name, Column column) {
    columns_.emplace_back(std::move(name), std::move(column));
    return *this;
  }

  // Adds a column of `get_value(row)` for each of `rows`. `get_value` is a function or a pointer to
  // a member. Empty text becomes a missing value.
  template <class Rows, class GetValue>
  Table& add_column(std::string name, const Rows& rows, const GetValue& get_value) {
    using Value = std::decay_t<decltype(std::invoke(get_value, *rows.begin()))>;
    std::vector<Value> values;
    values.reserve(rows.size());
    for (const auto& row : make_interruptible_range(rows))
      values.push_back(std::invoke(get_value, row));
    return add_column(std::move(name), Column(std::move(values)));
  }

  const Columns& get_columns() const { return columns_; }
  Index get_row_count() const { return columns_.empty() ? 0 : columns_.front().second.size(); }

  const Column& operator[](const std::string& name) const {
    for (const auto& [column_name, column] : columns_) {
      if (column_name == name) return column;
    }
    throw std::out_of_range("no column " + name);
  }

  // Allows a table as the input of any function. The frame shares the columns' buffers.
  operator Frame() const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("columns", self.columns_);
  }

 private:
  Columns columns_;
};

// A host's data frame. Columns are converted on demand, so unused columns have no cost and may be
// of any type.
struct Frame {
  std::vector<std::string> names;
  std::function<Column(Index)> fetch_column;
  // For files, replaces `names` and `fetch_column`. Only a TableReader can read such a frame.
  std::shared_ptr<TableSource> source = nullptr;
  // The requested partitioning. A frame on a cluster has no local rows, and the host identifies it
  // by `argument_name`.
  Partitioning partitioning = {};
  std::string argument_name = {};
};

inline Table::operator Frame() const {
  Frame frame{{}, [columns = columns_](Index index) { return columns[index].second; }};
  for (const auto& [name, column] : columns_) frame.names.push_back(name);
  return frame;
}

// A dense matrix in column-major order, whose rows are numbered from 1.
struct Matrix {
  Index row_count = 0;
  Array<double> values;
  Column column_names;
};

// A host's compressed sparse matrix of users by tokens.
struct SparseMatrix {
  Index row_count = 0;
  Index column_count = 0;
  // If true, `offsets` is indexed by row and `indices` holds columns (CSR). Otherwise CSC.
  bool is_row_major = true;
  Column offsets;
  Column indices;
  Column values;
  std::optional<Column> row_names;
  std::optional<Column> column_names;
};

}  // namespace adsegment::inline table
