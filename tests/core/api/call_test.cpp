#include <new>

#include "api/fixture.hpp"

namespace adsegment {
namespace {

TEST_F(SegmentApi, ContextIsReusableAfterFailureInParallelRegion) {
  const Context context(2);
  // Enough rows for several blocks, so that validation runs on both threads.
  const Index row_count = 3 * kRowsPerBlock;
  const Table invalid_events = Table()
                                   .add_column("user", Numbers(row_count, 1))
                                   .add_column("ad", Numbers(row_count, 1))
                                   .add_column("clicks", Numbers(row_count, -1));
  EXPECT_INPUT_ERROR(as_audience(invalid_events, log.behaviour, {}, context), "is negative");
  EXPECT_EQ(fit_lda(users, 3, short_fit, context).get_k(), 3);
}

TEST_F(SegmentApi, CancelledContextStopsCall) {
  const Context context(2);
  context.cancel();
  EXPECT_THROW(fit_lda(users, 3, short_fit, context), Context::Cancelled);
}

TEST_F(SegmentApi, FailedAllocationBecomesInputError) {
  Frame behaviour = log.behaviour;
  behaviour.fetch_column = [](Index /*index*/) -> Column { throw std::bad_alloc(); };
  EXPECT_INPUT_ERROR(fit_lda(behaviour, 3), "ran out of memory");
}

}  // namespace
}  // namespace adsegment
