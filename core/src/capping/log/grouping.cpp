#include "capping/log/grouping.hpp"

#include <algorithm>

#include "adsegment/common/interrupt.hpp"
#include "common/parallel.hpp"

namespace adsegment::capping {

Grouping group_rows(const CodeColumns& columns, Index row_count, const Context& context) {
  Buffer<Code> group_ids(row_count, 0);
  Index group_count = 1;
  for (const Array<Code>& codes : columns) {
    if (row_count == 0) return {};
    const Index radix = Index{*std::max_element(codes.begin(), codes.end())} + 2;
    Buffer<std::int64_t> keys(row_count);
    for_each_index(context, make_even_blocks(row_count),
                   [&](Index row) { keys[row] = group_ids[row] * radix + codes[row] + 1; });
    Ids refined = read_ids({std::move(keys), "", {}}, context);
    group_ids = std::move(refined.codes);
    group_count = refined.dictionary.size();
  }
  Buffer<Index> representative_rows(group_count);
  for (const Index row : make_interruptible_range(row_count))
    representative_rows[group_ids[row]] = row;
  return {std::move(group_ids), std::move(representative_rows)};
}

LabeledGroups make_labeled_groups(const Features& by, Index row_count, const Context& context) {
  Features labels;
  CodeColumns columns;
  for (const Feature& feature : by) {
    columns.push_back(labels.emplace_back(to_categorical(feature, context)).codes);
  }
  const Grouping groups = group_rows(columns, row_count, context);
  for (Feature& label : labels) label = label.take_rows(groups.representative_rows);
  return {groups, labels};
}

}  // namespace adsegment::capping
