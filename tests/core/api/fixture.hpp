// Small inputs for the tests of the typed API, built with the default context.
#pragma once

#include "adsegment/adsegment.hpp"
#include "inputs.hpp"

namespace adsegment {

class SegmentApi : public testing::Test {
 protected:
  SearchLog log = simulate_search_log(400, {.interests = 3, .ads = 6});
  Audience users = as_audience(log.events, log.behaviour);
  LdaOptions short_fit{.iterations = 3};
};

class CapApi : public testing::Test {
 protected:
  Table impressions = simulate_display_log({.users = 300}).impressions;
  ImpressionLog log = as_impression_log(impressions);
  PriceOptions prices{.cpm = 1.0, .click_value = 0.4};
};

}  // namespace adsegment

// Expects `statement` to throw an InputError whose message contains `substring`.
#define EXPECT_INPUT_ERROR(statement, substring) \
  EXPECT_TRUE(throws_input_error([&] { statement; }, substring))
