// Interrupt checks for long serial loops. run_tasks() already polls between tasks, so these are for
// loops and sorts whose length grows with the data and that are not split into tasks.
#pragma once

#include <algorithm>
#include <functional>
#include <type_traits>

#include "adsegment/common/array.hpp"

namespace adsegment::inline common {

class Context;

// Makes check_interrupt() on the current thread poll `context` for the lifetime of the scope.
class InterruptScope {
 public:
  explicit InterruptScope(const Context& context);
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

 private:
  const Context* previous_context_;
};

// Returns the context of the current thread's innermost InterruptScope, or null.
const Context* get_current_context();

// Throws if the current thread's context has been interrupted. Each check reads the clock, so call
// it at intervals of a microsecond or more.
void check_interrupt();

// Calls check_interrupt() once every `kIterationsPerCheck` increments.
class InterruptCounter {
 public:
  void increment() {
    if (--remaining_iterations_ > 0) return;
    remaining_iterations_ = kIterationsPerCheck;
    check_interrupt();
  }

 private:
  static constexpr int kIterationsPerCheck = 2'048;
  int remaining_iterations_ = kIterationsPerCheck;
};

// The range returned by make_interruptible_range(). `Position` is an index or an iterator.
template <class Position>
struct InterruptibleRange {
  struct RangeIterator {
    Position position;
    InterruptCounter interrupt_counter;

    decltype(auto) operator*() const {
      if constexpr (std::is_integral_v<Position>) {
        return Position{position};
      } else {
        return *position;
      }
    }
    void operator++() {
      ++position;
      interrupt_counter.increment();
    }
    bool operator!=(const RangeIterator& other) const { return position < other.position; }
  };

  RangeIterator begin() const { return {first, {}}; }
  RangeIterator end() const { return {last, {}}; }

  Position first;
  Position last;
};

// Returns the indices [0, `count`) as a range that periodically calls check_interrupt().
inline InterruptibleRange<Index> make_interruptible_range(Index count) { return {0, count}; }

// Returns `items` as a range that periodically calls check_interrupt(). The rvalue overload is
// deleted because a temporary would be destroyed before the loop body runs.
template <class Items>
auto make_interruptible_range(Items& items) -> InterruptibleRange<decltype(items.begin())> {
  return {items.begin(), items.end()};
}
template <class Items>
auto make_interruptible_range(const Items&& items) -> decltype(items.begin()) = delete;

// Like std::sort, but periodically calls check_interrupt() when the range is large.
template <class Iterator, class Less = std::less<>>
void sort_interruptibly(Iterator first, Iterator last, const Less& less = {}) {
  constexpr Index kMaxUninterruptedSize = 100'000;
  if (last - first <= kMaxUninterruptedSize) {
    std::sort(first, last, less);
    return;
  }
  InterruptCounter interrupt_counter;
  std::sort(first, last, [&](const auto& a, const auto& b) {
    interrupt_counter.increment();
    return less(a, b);
  });
}

}  // namespace adsegment::inline common
