#pragma once

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "adsegment/common/context.hpp"
#include "adsegment/common/error.hpp"
#include "stub_host.hpp"

namespace adsegment {

class CoreTest : public testing::Test {
 protected:
  StubHost host;
  Context context{4, make_services(host)};
};

template <class Action>
testing::AssertionResult throws_input_error(const Action& action,
                                            const std::string& expected_substring) {
  try {
    action();
  } catch (const InputError& error) {
    const std::string message = error.what();
    if (message.find(expected_substring) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "InputError had an unexpected message: " << message;
  }
  return testing::AssertionFailure() << "no InputError was thrown";
}

}  // namespace adsegment
