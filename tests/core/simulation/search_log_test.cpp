#include "simulation/search_log.hpp"

#include "inputs.hpp"

namespace adsegment::simulation {
namespace {

SearchLog simulate_with_signal(double signal, int thread_count = 2) {
  return generate_search_log(5'000, {.interests = 10, .ads = 40, .signal = signal},
                             Context(thread_count));
}

// Returns the true interest of the id in `row` of `ids`. Ids are numbered from 1.
double get_true_interest(const Table& truth, const Column& ids, Index row) {
  return truth["interest"].get_number(static_cast<Index>(ids.get_number(row)) - 1);
}

double count_primary_interest_clicks(const SearchLog& log) {
  double click_count = 0;
  for (Index row = 0; row < log.events.get_row_count(); ++row) {
    if (get_true_interest(log.truth, log.events["user"], row) ==
        get_true_interest(log.ads, log.events["ad"], row))
      click_count += log.events["clicks"].get_number(row);
  }
  return click_count;
}

TEST(SearchLogTest, IsIndependentOfThreadCount) {
  const SearchLog serial = simulate_with_signal(1, 1);
  const SearchLog parallel = simulate_with_signal(1, 3);
  EXPECT_EQ(to_numbers(serial.events["clicks"]), to_numbers(parallel.events["clicks"]));
  EXPECT_EQ(to_numbers(serial.behaviour["token"]), to_numbers(parallel.behaviour["token"]));
}

TEST(SearchLogTest, SignalMultipliesClicksOnAdsOfPrimaryInterest) {
  EXPECT_NEAR(count_primary_interest_clicks(simulate_with_signal(3)) /
                  count_primary_interest_clicks(simulate_with_signal(0)),
              1 + 3, 0.5);
}

TEST(SearchLogTest, MostInterestSpecificTokensMatchPrimaryInterest) {
  const SearchLog log = simulate_with_signal(0);
  double specific_count = 0;
  double primary_count = 0;
  for (Index row = 0; row < log.behaviour.get_row_count(); ++row) {
    const double interest = get_true_interest(log.tokens, log.behaviour["token"], row);
    const double count = log.behaviour["count"].get_number(row);
    if (interest != 0) specific_count += count;
    if (interest == get_true_interest(log.truth, log.behaviour["user"], row))
      primary_count += count;
  }
  // 75% of searches use the primary interest. The secondary equals it for about 12% of users.
  EXPECT_NEAR(primary_count / specific_count, 0.75 + 0.25 * 0.12, 0.02);
}

}  // namespace
}  // namespace adsegment::simulation
