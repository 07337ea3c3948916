#include "common/parallel.hpp"

#include <atomic>
#include <map>

#include "common/ragged_builders.hpp"
#include "common/random.hpp"
#include "support.hpp"

namespace adsegment::inline common {
namespace {

using Parallel = CoreTest;

TEST_F(Parallel, SumIsIndependentOfThreadCount) {
  const auto compute_sum = [&](int thread_count) {
    return sum_blocks(context.limit_threads(thread_count), make_even_blocks(100'000, 100),
                      [](Block block, int) {
                        double sum = 0;
                        for (Index i = block.begin; i < block.end; ++i)
                          sum += 1 / RandomStream(i).draw_uniform();
                        return sum;
                      });
  };
  EXPECT_EQ(compute_sum(1), compute_sum(4));
}

TEST_F(Parallel, RethrowsExceptionOfLowestTaskIndex) {
  const auto throw_from_task_100 = [](Index task, int /*worker*/) {
    if (task >= 100) throw InputError("task " + std::to_string(task) + ".");
  };
  EXPECT_TRUE(
      throws_input_error([&] { run_tasks(context, 1'000, throw_from_task_100); }, "task 100."));
}

TEST_F(Parallel, InterruptStopsEveryWorker) {
  struct ThrowingHost : StubHost {
    void report_progress(double /*progress*/) override { throw InputError("interrupted"); }
  } interrupting_host;
  constexpr Index kHugeTaskCount = Index{1} << 50;
  EXPECT_TRUE(throws_input_error(
      [&] {
        run_tasks(Context(4, make_services(interrupting_host)), kHugeTaskCount, [](Index, int) {});
      },
      "interrupted"));
}

TEST_F(Parallel, RethrowsExceptionFromWorkerThread) {
  if (context.get_thread_count() == 1) GTEST_SKIP() << "this build has no threads";
  const auto throw_on_worker_thread = [&](Index /*task*/, int worker) {
    if (worker > 0) throw InputError("on a worker");
    while (true) context.poll();
  };
  EXPECT_TRUE(
      throws_input_error([&] { run_tasks(context, 4, throw_on_worker_thread); }, "on a worker"));
}

TEST_F(Parallel, StageStartsAfterPreviousStageCompletes) {
  std::atomic<Index> completed_count{0};
  std::atomic<Index> out_of_order_count{0};
  run_stages(context, std::vector<Index>(2'000, 5),
             [&](Index stage, Index /*task*/, int /*worker*/) {
               out_of_order_count += completed_count++ / 5 == stage ? 0 : 1;
             });
  EXPECT_EQ(completed_count, 10'000);
  EXPECT_EQ(out_of_order_count, 0);
}

TEST_F(Parallel, GroupingPreservesItemOrder) {
  constexpr Index kRowCount = 300'000;
  const auto get_group = [](Index row) { return RandomStream(row).draw_index(50); };
  const auto groups = group_items<Index>(
      context, kRowCount, 51, [&](Index row, const auto& emit) { emit(get_group(row), row); });
  std::map<Index, std::vector<Index>> expected;
  for (Index row = 0; row < kRowCount; ++row) expected[get_group(row)].push_back(row);
  for (Index group = 0; group < 51; ++group) {
    EXPECT_EQ(std::vector<Index>(groups[group].begin(), groups[group].end()), expected[group]);
  }
}

}  // namespace
}  // namespace adsegment::inline common
