// Parallel construction of a RaggedArray.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "adsegment/common/ragged_array.hpp"
#include "common/buffer.hpp"
#include "common/parallel.hpp"

namespace adsegment::inline common {

// A RaggedArray whose items are writable.
template <class Item>
struct MutableRaggedArray {
  Buffer<Index> offsets{0};
  Buffer<Item> items;

  Index size() const { return std::ssize(offsets) - 1; }
  std::span<Item> operator[](Index group) {
    return {items.data() + offsets[group], items.data() + offsets[group + 1]};
  }
  RaggedArray<Item> to_immutable() && { return {std::move(offsets), std::move(items)}; }
};

// Allocates `count_items(group, worker)` uninitialised items for each group in `blocks`.
template <class Item, class CountItems>
MutableRaggedArray<Item> allocate_ragged_array(const Context& context, const Blocks& blocks,
                                               const CountItems& count_items) {
  MutableRaggedArray<Item> groups;
  Buffer<Index>& offsets = groups.offsets;
  offsets.resize(blocks.empty() ? 1 : blocks.back().end + 1);
  run_tasks(context, std::ssize(blocks), [&](Index task, int worker) {
    for (Index group = blocks[task].begin; group < blocks[task].end; ++group)
      offsets[group + 1] = count_items(group, worker);
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  groups.items.resize(offsets.back());
  return groups;
}

// Shrinks each of `groups`. `compact(group, items)` rewrites `items` in place and returns the
// length of the prefix to retain.
template <class Item, class Compact>
RaggedArray<Item> compact_groups(const Context& context, MutableRaggedArray<Item> groups,
                                 const Compact& compact) {
  const Blocks blocks = make_balanced_blocks(groups.offsets);
  Buffer<Index> offsets(groups.offsets.size());
  offsets[0] = 0;
  for_each_index(context, blocks,
                 [&](Index group) { offsets[group + 1] = compact(group, groups[group]); });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  if (offsets.back() == std::ssize(groups.items)) return std::move(groups).to_immutable();
  MutableRaggedArray<Item> compacted{std::move(offsets), {}};
  compacted.items.resize(compacted.offsets.back());
  for_each_index(context, blocks, [&](Index group) {
    std::copy_n(groups[group].begin(), std::ssize(compacted[group]), compacted[group].begin());
  });
  return std::move(compacted).to_immutable();
}

// Builds the groups in `blocks`. `fill(group, output, worker)` appends a group's items to `output`.
template <class Item, class Fill>
RaggedArray<Item> build_ragged_array(const Context& context, const Blocks& blocks,
                                     const Fill& fill) {
  Buffer<Index> offsets(blocks.empty() ? 1 : blocks.back().end + 1);
  offsets[0] = 0;
  auto block_items = map_blocks(context, blocks, [&](Block block, int worker) {
    std::vector<Item> output;
    for (Index group = block.begin; group < block.end; ++group) {
      const Index previous_size = std::ssize(output);
      fill(group, output, worker);
      offsets[group + 1] = std::ssize(output) - previous_size;
    }
    return output;
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  Buffer<Item> items(offsets.back());
  run_tasks(context, std::ssize(blocks), [&](Index task, int /*worker*/) {
    const std::vector<Item> task_items = std::move(block_items[task]);
    std::copy(task_items.begin(), task_items.end(), items.begin() + offsets[blocks[task].begin]);
    // Without trimming the heap, peak memory would be twice the size of the result.
    if (task % 128 == 127) release_freed_memory();
  });
  return {std::move(offsets), std::move(items)};
}

// Groups items by a stable counting sort. `produce(source, emit)` calls `emit(group, item)` for
// each item of a source, such as a row. `produce` runs twice per source and must emit the same
// groups both times.
template <class Item, class Produce>
MutableRaggedArray<Item> group_items_mutable(const Context& context, Index source_count,
                                             Index group_count, const Produce& produce) {
  // Each slice allocates one counter per group, so the slice count falls as `group_count` grows.
  const Index max_slice_count = 1 + source_count / (group_count + kRowsPerBlock);
  const Index slice_count = std::min<Index>(context.get_thread_count(), max_slice_count);
  const Blocks slices = make_even_blocks(source_count, source_count / slice_count + 1);
  std::vector<Buffer<Index>> cursors(slices.size());
  const auto visit_slice = [&](Index slice, const auto& emit) {
    for (Index source = slices[slice].begin; source < slices[slice].end;) {
      const Index chunk_end = std::min(slices[slice].end, source + kRowsPerBlock);
      for (; source < chunk_end; ++source) produce(source, emit);
      context.poll();
    }
  };

  run_tasks(context, std::ssize(slices), [&](Index slice, int /*worker*/) {
    cursors[slice].assign(group_count, 0);
    Index* counts = cursors[slice].data();
    visit_slice(slice, [counts](Index group, const Item& /*item*/) { ++counts[group]; });
  });
  Buffer<Index> offsets(group_count + 1);
  Index item_count = 0;
  for (Index group = 0; group < group_count; ++group) {
    offsets[group] = item_count;
    for (Buffer<Index>& cursor : cursors) item_count += std::exchange(cursor[group], item_count);
  }
  offsets[group_count] = item_count;

  Buffer<Item> items(item_count);
  run_tasks(context, std::ssize(slices), [&](Index slice, int /*worker*/) {
    Index* cursor = cursors[slice].data();
    Item* output = items.data();
    visit_slice(slice, [=](Index group, const Item& item) { output[cursor[group]++] = item; });
  });
  return {std::move(offsets), std::move(items)};
}

// Like group_items_mutable(), but returns an immutable array.
template <class Item, class Produce>
RaggedArray<Item> group_items(const Context& context, Index source_count, Index group_count,
                              const Produce& produce) {
  return group_items_mutable<Item>(context, source_count, group_count, produce).to_immutable();
}

}  // namespace adsegment::inline common
