#include "common/parallel.hpp"

#include <atomic>
#include <chrono>
#include <exception>
#include <limits>
#include <mutex>
#include <numeric>
#include <thread>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "adsegment/common/interrupt.hpp"

namespace adsegment::inline common {
namespace {

int get_worker_index() {
#ifdef _OPENMP
  return omp_get_thread_num();
#else
  return 0;
#endif
}

// Propagates an exception out of a parallel region. Tasks start in index order, so the exception
// with the lowest task index is the one that a serial run would throw.
class FirstException {
 public:
  void record(Index task) {
    const std::scoped_lock lock(mutex_);
    if (error_ && task_ < task) return;
    task_ = task;
    error_ = std::current_exception();
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::mutex mutex_;
  Index task_ = 0;
  std::exception_ptr error_;
};

// Polls `context` until `busy_worker_count` is 0. Only the calling thread can detect an interrupt,
// and it could not poll while blocked at the OpenMP barrier. The sleep interval is proportional to
// the elapsed time, which bounds the relative overhead.
void wait_for_workers(const std::atomic<int>& busy_worker_count, const Context& context) {
  using std::chrono::microseconds;
  constexpr microseconds kMinSleepInterval{100};
  constexpr microseconds kMaxSleepInterval{10'000};
  const auto start = std::chrono::steady_clock::now();
  while (busy_worker_count > 0) {
    context.poll();
    const auto elapsed = std::chrono::steady_clock::now() - start;
    const auto sleep_interval = std::chrono::duration_cast<microseconds>(elapsed) / 50;
    if (sleep_interval < kMinSleepInterval) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min(sleep_interval, kMaxSleepInterval));
    }
  }
}

}  // namespace

void run_tasks(const Context& context, Index task_count,
               const std::function<void(Index, int)>& body) {
  const int thread_count =
      static_cast<int>(std::min<Index>(context.get_thread_count(), task_count));
  if (thread_count <= 1) {
    for (Index task = 0; task < task_count; ++task) {
      body(task, 0);
      context.poll();
    }
    return;
  }

  std::atomic<Index> next_task{0};
  std::atomic<int> busy_worker_count{0};
  FirstException first_exception;
#ifdef _OPENMP
#pragma omp parallel num_threads(thread_count)
#endif
  {
    const InterruptScope scope(context);
    const int worker = get_worker_index();
    Index task = 0;
    if (worker > 0) ++busy_worker_count;
    try {
      while ((task = next_task++) < task_count) {
        body(task, worker);
        context.poll();
      }
      if (worker == 0) wait_for_workers(busy_worker_count, context);
    } catch (const Context::Cancelled&) {
      // The maximum task index gives precedence to the exception that caused the cancellation.
      first_exception.record(std::numeric_limits<Index>::max());
    } catch (...) {
      first_exception.record(task);
      context.cancel();
    }
    if (worker > 0) --busy_worker_count;
  }
  first_exception.rethrow();
}

void run_stages(const Context& context, const std::vector<Index>& task_counts,
                const std::function<void(Index, Index, int)>& body) {
  const Index max_task_count =
      task_counts.empty() ? 0 : *std::max_element(task_counts.begin(), task_counts.end());
  const Index queue_count = std::min<Index>(context.get_thread_count(), max_task_count);
  // Queue q holds tasks q, q + queue_count, ... of each stage. A task's data therefore stays in one
  // core's cache between calls, unless an idle worker steals the task.
  struct alignas(128) Counter {
    std::atomic<Index> value{0};
  };
  std::vector<Counter> claimed_counts(queue_count);
  Counter finished_count;
  run_tasks(context, queue_count, [&](Index home_queue, int worker) {
    // The number of tasks in earlier stages, per queue and in total.
    std::vector<Index> enqueued_counts(queue_count);
    Index prerequisite_count = 0;
    for (Index stage = 0; stage < std::ssize(task_counts);
         prerequisite_count += task_counts[stage++]) {
      while (finished_count.value < prerequisite_count) {
        std::this_thread::yield();
        context.poll();
      }
      Index completed_count = 0;
      for (Index queue_offset = 0; queue_offset < queue_count; ++queue_offset) {
        const Index queue = (home_queue + queue_offset) % queue_count;
        const Index first_position = enqueued_counts[queue];
        enqueued_counts[queue] += (task_counts[stage] - queue + queue_count - 1) / queue_count;
        std::atomic<Index>& next_position = claimed_counts[queue].value;
        for (Index position = next_position; position < enqueued_counts[queue];
             position = next_position) {
          if (!next_position.compare_exchange_strong(position, position + 1)) continue;
          body(stage, queue + (position - first_position) * queue_count, worker);
          ++completed_count;
          context.poll();
        }
      }
      if (completed_count > 0) finished_count.value += completed_count;
    }
  });
}

Blocks make_even_blocks(Index count, Index block_size) {
  Blocks blocks;
  for (Index begin = 0; begin < count; begin += block_size) {
    blocks.push_back({begin, std::min(count, begin + block_size)});
  }
  return blocks;
}

Blocks make_balanced_blocks(std::span<const Index> offsets, Index block_size) {
  Blocks blocks;
  const Index group_count = std::ssize(offsets) - 1;
  for (Index begin = 0; begin < group_count;) {
    const auto block_end = std::lower_bound(offsets.begin() + begin + 1, offsets.end() - 1,
                                            offsets[begin] + block_size);
    blocks.push_back({begin, block_end - offsets.begin()});
    begin = blocks.back().end;
  }
  return blocks;
}

}  // namespace adsegment::inline common
