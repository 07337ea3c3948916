#include "adsegment/simulation.hpp"
#include "bindings/caller.hpp"
#include "support.hpp"

namespace adsegment::bindings {
namespace {

testing::AssertionResult rejects_call(const std::string& function, const Values& values,
                                      const std::string& expected_substring) {
  return throws_input_error([&] { ApiCaller(1).call_function(function, values); },
                            expected_substring);
}

TEST(Dispatcher, RejectsUnknownFunctionAndArgument) {
  EXPECT_TRUE(rejects_call("simulate", {}, R"(no function "simulate")"));
  EXPECT_TRUE(rejects_call("simulate_display_log", {{"user", 5}},
                           "has no parameter `user`. Use users, seed or threads."));
}

TEST(Dispatcher, RejectsMissingAndMistypedArguments) {
  EXPECT_TRUE(rejects_call("simulate_search_log", {}, "`users` is missing."));
  EXPECT_TRUE(rejects_call("simulate_search_log", {{"users", 2.5}}, "not 2.5."));
  EXPECT_TRUE(rejects_call("simulate_search_log", {{"users", 5}, {"signal", "high"}},
                           R"(`signal` must be a number from 0 to 100, not "high".)"));
}

TEST(Dispatcher, AbsentArgumentTakesDefault) {
  const Object log = ApiCaller(1).call_for_object("simulate_search_log", {{"users", 5}});
  EXPECT_EQ(get_member_table(log, "ads").get_row_count(), SearchLogOptions().get_ad_count());
}

}  // namespace
}  // namespace adsegment::bindings
