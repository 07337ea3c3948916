#pragma once

#include <vector>

#include "capping/log/feature.hpp"

namespace adsegment::capping {

// Code columns of equal length. A negative code is an ordinary key value.
using CodeColumns = std::vector<Array<Code>>;

// The distinct combinations of codes, numbered in lexicographic order.
struct Grouping {
  // The group of each row.
  Array<Code> group_ids;
  // The index of one row of each group.
  Array<Index> representative_rows;

  Index size() const { return representative_rows.size(); }
};

// Groups `row_count` rows by `columns`. If `columns` is empty, all rows form one group.
Grouping group_rows(const CodeColumns& columns, Index row_count, const Context& context);

// The row groups of a result table, with their key columns.
struct LabeledGroups {
  Grouping groups;
  // The key columns, with one row per group.
  Features labels;
};

// Groups `row_count` rows by the features in `by`. Throws InputError for non-integer numbers.
LabeledGroups make_labeled_groups(const Features& by, Index row_count, const Context& context);

}  // namespace adsegment::capping
