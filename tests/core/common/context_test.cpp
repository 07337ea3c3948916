#include "adsegment/common/context.hpp"

#include "adsegment/common/limits.hpp"
#include "support.hpp"

namespace adsegment::inline common {
namespace {

TEST(ContextTest, StoresMessagesOfAllCopiesWithoutMessageSink) {
  const Context context;
  context.show_message("first");
  context.make_subcontext(0.5).show_message("second");
  EXPECT_EQ(context.take_messages(), (Strings{"first", "second"}));
  EXPECT_EQ(context.take_messages(), Strings{});
}

TEST(ContextTest, SendsMessagesToSinkWithoutStoringThem) {
  StubHost host;
  const Context context(1, make_services(host));
  context.show_message("first");
  EXPECT_EQ(host.messages, Strings{"first"});
  EXPECT_EQ(context.take_messages(), Strings{});
}

TEST(ContextTest, MissingServiceErrorNamesRequirement) {
  const Context context;
  EXPECT_TRUE(throws_input_error([&] { context.get_tokenizer(); }, "Tokenizer"));
  EXPECT_TRUE(throws_input_error([&] { context.get_calendar(); }, "Calendar"));
  EXPECT_TRUE(throws_input_error([&] { context.get_sql_connection(); }, "DuckDB"));
  EXPECT_TRUE(throws_input_error([&] { context.get_transcoder(); }, "DuckDB"));
  EXPECT_TRUE(throws_input_error([&] { context.get_learners(); }, "learner"));
  EXPECT_TRUE(throws_input_error([&] { context.get_cluster(); }, "cluster"));
}

TEST(ContextTest, RejectsThreadCountOutOfRange) {
  EXPECT_TRUE(throws_input_error([] { return Context(0); }, "`thread_count`"));
  EXPECT_TRUE(throws_input_error([] { return Context(kMaxThreads + 1); }, "`thread_count`"));
}

TEST(ContextTest, NestedSubcontextsMultiplyProgressFractions) {
  struct RecordingObserver : ProgressObserver {
    void report_progress(double fraction) override { fractions.push_back(fraction); }
    Numbers fractions;
  } observer;
  Context(1, make_services(observer))
      .make_subcontext(0.5)
      .make_subcontext(0.25)
      .advance_progress(0.5);
  EXPECT_EQ(observer.fractions, Numbers{0.0625});
}

TEST(ContextTest, CancellationAppliesToAllCopies) {
  const Context context;
  const Context copy = context.limit_threads(1);
  EXPECT_NO_THROW(copy.poll());
  context.cancel();
  EXPECT_THROW(copy.poll(), Context::Cancelled);
}

}  // namespace
}  // namespace adsegment::inline common
