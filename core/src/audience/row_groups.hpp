// Aggregation of event rows by user and key, with results independent of the row order.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "adsegment/common/error.hpp"
#include "adsegment/common/limits.hpp"
#include "audience/events.hpp"
#include "common/ragged_builders.hpp"

namespace adsegment::audience {

struct RowTotals {
  std::int32_t impressions;
  std::int32_t clicks;
  double cost;
};

// Sums the rows `group` of one user and ad. Throws InputError if the impressions exceed kMaxCount.
inline RowTotals sum_event_rows(const EventRows& rows, std::span<const Code> group) {
  Index impressions = 0;
  Index clicks = 0;
  double cost = 0;
  for (const Code row : group) {
    impressions += rows.get_impressions(row);
    clicks += rows.clicks[row];
    cost += rows.get_cost(row);
  }
  if (impressions > kMaxCount) throw_impression_overflow(rows, rows.users.codes[group.front()]);
  return {static_cast<std::int32_t>(impressions), static_cast<std::int32_t>(clicks), cost};
}

// Returns, for each user, `reduce(group, user)` for each group of rows with equal `get_key(row)`,
// in key order. Uses the rows that are not dropped and satisfy `is_included(row)`. A group is
// sorted by cost, which fixes the order of floating-point sums.
template <class Item, class IsIncluded, class GetKey, class Reduce>
RaggedArray<Item> reduce_row_groups(const EventRows& rows, const IsIncluded& is_included,
                                    const GetKey& get_key, const Reduce& reduce,
                                    const Context& context) {
  MutableRaggedArray<Code> rows_by_user =
      group_items_mutable<Code>(context, std::ssize(rows.users.codes), rows.users.dictionary.size(),
                                [&](Index row, const auto& emit) {
                                  const Code user = rows.users.codes[row];
                                  if (user >= 0 && is_included(row))
                                    emit(user, static_cast<Code>(row));
                                });
  const auto append_items = [&](Index user, std::vector<Item>& output, int /*worker*/) {
    const std::span<Code> user_rows = rows_by_user[user];
    std::ranges::sort(user_rows, {},
                      [&](Code row) { return std::pair(get_key(row), rows.get_cost(row)); });
    for (auto begin = user_rows.begin(); begin != user_rows.end();) {
      const auto end = std::find_if(begin, user_rows.end(),
                                    [&](Code row) { return get_key(row) != get_key(*begin); });
      output.push_back(reduce(std::span<const Code>(begin, end), user));
      begin = end;
    }
  };
  return build_ragged_array<Item>(context, make_balanced_blocks(rows_by_user.offsets),
                                  append_items);
}

}  // namespace adsegment::audience
