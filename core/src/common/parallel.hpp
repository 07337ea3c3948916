// Task boundaries depend only on the data, and results are merged in task order, so the thread
// count never changes a result.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "adsegment/common/blocks.hpp"
#include "adsegment/common/context.hpp"

namespace adsegment::inline common {

// Runs `body(task, worker)` for each of `task_count` tasks, with worker <
// context.get_thread_count(), and polls between tasks. If tasks throw, rethrows the exception with
// the lowest task index.
void run_tasks(const Context& context, Index task_count,
               const std::function<void(Index, int)>& body);

// Runs `body(stage, task, worker)` for sequential stages of `task_counts[stage]` parallel tasks.
// Suited to many short stages, because a preempted thread delays only the task it has claimed.
void run_stages(const Context& context, const std::vector<Index>& task_counts,
                const std::function<void(Index, Index, int)>& body);

// Runs `body(i)` in parallel for each index i in `blocks`.
template <class Body>
void for_each_index(const Context& context, const Blocks& blocks, const Body& body) {
  run_tasks(context, std::ssize(blocks), [&](Index task, int /*worker*/) {
    const Block block = blocks[task];
    for (Index i = block.begin; i < block.end; ++i) body(i);
  });
}

// Returns `body(block, worker)` for each of `blocks`, in block order.
template <class Body>
auto map_blocks(const Context& context, const Blocks& blocks, const Body& body) {
  std::vector<decltype(body(Block{}, 0))> results(blocks.size());
  run_tasks(context, std::ssize(blocks),
            [&](Index task, int worker) { results[task] = body(blocks[task], worker); });
  return results;
}

// Returns the sum of `body(block, worker)` over `blocks`, accumulated in block order.
template <class Body>
auto sum_blocks(const Context& context, const Blocks& blocks, const Body& body) {
  decltype(body(Block{}, 0)) total{};
  for (const auto& block_sum : map_blocks(context, blocks, body)) total += block_sum;
  return total;
}

// Per-worker scratch storage, constructed on first access.
template <class T>
class PerWorker {
 public:
  PerWorker(const Context& context, std::function<T()> make_value)
      : make_value_(std::move(make_value)), slots_(context.get_thread_count()) {}

  T& operator[](int worker) {
    std::optional<T>& value = slots_[worker].value;
    if (!value) value.emplace(make_value_());
    return *value;
  }

  template <class Visit>
  void for_each_value(const Visit& visit) {
    for (Slot& slot : slots_) {
      if (slot.value) visit(*slot.value);
    }
  }

 private:
  // Aligned to prevent false sharing between workers.
  struct alignas(128) Slot {
    std::optional<T> value;
  };
  std::function<T()> make_value_;
  std::vector<Slot> slots_;
};

}  // namespace adsegment::inline common
