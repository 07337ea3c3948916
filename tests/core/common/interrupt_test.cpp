#include "adsegment/common/interrupt.hpp"

#include <atomic>
#include <chrono>
#include <numeric>
#include <thread>

#include "common/buffer.hpp"
#include "common/parallel.hpp"
#include "common/random.hpp"
#include "support.hpp"

namespace adsegment::inline common {
namespace {

struct InterruptingHost : StubHost {
  void report_progress(double /*progress*/) override {
    if (is_interrupt_pending) throw InputError("interrupted");
  }

  std::atomic<bool> is_interrupt_pending{true};
};

class Interrupt : public testing::Test {
 protected:
  template <class Work>
  testing::AssertionResult is_interrupted(const Work& work) {
    const Context context(2, make_services(host));
    const InterruptScope scope(context);
    return throws_input_error([&] { work(context); }, "interrupted");
  }

  InterruptingHost host;
};

std::vector<Index> make_shuffled_numbers() {
  std::vector<Index> numbers(150'000);
  std::iota(numbers.begin(), numbers.end(), 0);
  RandomStream random(1);
  for (Index i = 1; i < std::ssize(numbers); ++i)
    std::swap(numbers[i], numbers[random.draw_index(i + 1)]);
  return numbers;
}

TEST_F(Interrupt, LoopsAndSortsWorkWithoutInterruptScope) {
  std::vector<Index> numbers = make_shuffled_numbers();
  sort_interruptibly(numbers.begin(), numbers.end());
  for (Index& number : make_interruptible_range(numbers)) number *= 2;
  Index correct_count = 0;
  for (const Index i : make_interruptible_range(std::ssize(numbers)))
    correct_count += numbers[i] == 2 * i ? 1 : 0;
  EXPECT_EQ(correct_count, std::ssize(numbers));
}

TEST_F(Interrupt, StopsLoopsSortsAndLargeAllocations) {
  std::vector<Index> numbers = make_shuffled_numbers();
  EXPECT_TRUE(is_interrupted([&](const Context&) {
    for (Index& number : make_interruptible_range(numbers)) ++number;
  }));
  EXPECT_TRUE(
      is_interrupted([&](const Context&) { sort_interruptibly(numbers.begin(), numbers.end()); }));
  EXPECT_TRUE(is_interrupted([](const Context&) { return Buffer<char>(100'000'000); }));
}

TEST_F(Interrupt, StopsWorkerTaskAfterCallingThreadIsIdle) {
  if (Context(2, make_services(host)).get_thread_count() == 1)
    GTEST_SKIP() << "this build has no threads";
  host.is_interrupt_pending = false;
  std::atomic<bool> has_started{false};
  const auto run_task = [&](Index /*task*/, int worker) {
    if (worker == 0) {
      while (!has_started) std::this_thread::yield();
      return;
    }
    has_started = true;
    for (int iteration = 0; iteration < 1'000; ++iteration) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      host.is_interrupt_pending = iteration >= 5;
      check_interrupt();
    }
  };
  EXPECT_TRUE(is_interrupted([&](const Context& context) { run_tasks(context, 2, run_task); }));
}

}  // namespace
}  // namespace adsegment::inline common
