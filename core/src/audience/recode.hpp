#pragma once

#include <algorithm>

#include "common/ragged_builders.hpp"
#include "table/dictionary.hpp"

namespace adsegment::audience {

// Removes from `dictionary` the ids that no item of `groups` references through `code_member`, and
// recodes the items.
template <class Item>
void drop_unused_ids(Dictionary& dictionary, RaggedArray<Item>& groups, Code Item::* code_member,
                     const Context& context) {
  Mask is_used(dictionary.size());
  for (const Item& item : groups.items) is_used[item.*code_member] = 1;
  if (std::find(is_used.begin(), is_used.end(), 0) == is_used.end()) return;
  const Dictionary used_ids = filter_dictionary(dictionary, is_used);
  const std::vector<Code> new_codes = used_ids.find_codes(dictionary);
  Buffer<Item> items(groups.items.size());
  for_each_index(context, make_even_blocks(std::ssize(items)), [&](Index i) {
    items[i] = groups.items[i];
    items[i].*code_member = new_codes[items[i].*code_member];
  });
  dictionary = used_ids;
  groups.items = std::move(items);
}

// Reindexes `groups` from `current_ids` to `superset_ids`, which must contain every id of
// `current_ids`. Each additional id gets an empty group.
template <class Item>
RaggedArray<Item> expand_groups(const RaggedArray<Item>& groups, const Dictionary& current_ids,
                                const Dictionary& superset_ids) {
  Buffer<Index> starts(superset_ids.size() + 1, 0);
  const std::vector<Code> codes = superset_ids.find_codes(current_ids);
  for (Index group = 0; group < groups.size(); ++group)
    starts[codes[group] + 1] = std::ssize(groups[group]);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return {std::move(starts), groups.items};
}

// Returns the groups whose `keep_mask` entry is nonzero.
template <class Item>
RaggedArray<Item> filter_groups(const RaggedArray<Item>& groups, const Mask& keep_mask,
                                const Context& context) {
  std::vector<Code> selected_groups;
  Buffer<Index> starts{0};
  for (Code group = 0; group < groups.size(); ++group) {
    if (keep_mask[group] == 0) continue;
    selected_groups.push_back(group);
    starts.push_back(starts.back() + std::ssize(groups[group]));
  }
  Buffer<Item> items(starts.back());
  for_each_index(context, make_even_blocks(std::ssize(selected_groups)), [&](Index i) {
    std::copy(groups[selected_groups[i]].begin(), groups[selected_groups[i]].end(),
              items.begin() + starts[i]);
  });
  return {std::move(starts), std::move(items)};
}

}  // namespace adsegment::audience
