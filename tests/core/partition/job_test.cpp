#include "partition/job.hpp"

#include <algorithm>
#include <string>

#include "inputs.hpp"

namespace adsegment::partition {
namespace {

TEST(JobTest, StepNamesAreUnique) {
  const Strings names = get_step_names();
  ASSERT_FALSE(names.empty());
  for (const std::string& name : names)
    EXPECT_EQ(std::count(names.begin(), names.end(), name), 1) << name;
}

TEST(JobTest, RejectsUnregisteredStep) {
  const JobBuilder builder("test.unregistered", {});
  EXPECT_TRUE(throws_input_error([&] { run_task(builder.get_job().task, 0, {}, {}, Context(1)); },
                                 R"(the step "test.unregistered")"));
}

}  // namespace
}  // namespace adsegment::partition
