#include "simulation/display_log.hpp"

#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <string>
#include <utility>

#include "inputs.hpp"

namespace adsegment::simulation {
namespace {

class DisplayLogTest : public CoreTest {
 protected:
  static constexpr Index kUserCount = 2'500;

  Numbers get_column(const std::string& name) const { return to_numbers(log.impressions[name]); }

  SimulatedDisplayLog log = generate_display_log(kUserCount, 1, context);
};

TEST_F(DisplayLogTest, DependsOnSeedButNotOnThreadCount) {
  const auto simulate_times = [](std::uint64_t seed) {
    return to_numbers(generate_display_log(kUserCount, seed, Context(1)).impressions["time"]);
  };
  EXPECT_EQ(simulate_times(1), get_column("time"));
  EXPECT_NE(simulate_times(2), get_column("time"));
}

TEST_F(DisplayLogTest, ClickCountMatchesSumOfTrueCtr) {
  const Numbers rates = get_column("true_ctr");
  const Numbers clicks = get_column("clicked");
  const double expected = std::accumulate(rates.begin(), rates.end(), 0.0);
  EXPECT_NEAR(std::accumulate(clicks.begin(), clicks.end(), 0.0), expected,
              4 * std::sqrt(expected));
}

TEST_F(DisplayLogTest, TrueCtrIsUserMultiplierTimesCampaignPowerLaw) {
  const Numbers users = get_column("user");
  const Numbers campaigns = get_column("campaign");
  const Numbers views = get_column("viewed");
  const Numbers rates = get_column("true_ctr");
  std::map<std::pair<double, Index>, double> view_counts;
  std::map<double, double> multipliers;
  for (Index row = 0; row < std::ssize(users); ++row) {
    if (views[row] == 0) continue;
    const auto campaign = static_cast<Index>(campaigns[row]) - 1;
    const double view_number = ++view_counts[{users[row], campaign}];
    const double campaign_rate = log.truth["first_view_ctr"].get_number(campaign) *
                                 std::pow(view_number, -log.truth["fatigue"].get_number(campaign));
    const double multiplier = rates[row] / campaign_rate;
    ASSERT_NEAR(multiplier, multipliers.emplace(users[row], multiplier).first->second, 1e-9) << row;
  }
  EXPECT_GT(std::ssize(multipliers), kUserCount / 2);
}

TEST_F(DisplayLogTest, ImpressionsAreInFirstQuarterOf2024AndFollowHistory) {
  constexpr double kJanuaryStart = 1'704'067'200;
  constexpr double kAprilStart = 1'711'929'600;
  ASSERT_GT(log.history.get_row_count(), 0);
  for (const double time : to_numbers(log.history["time"])) ASSERT_LT(time, kJanuaryStart);
  for (const double time : get_column("time"))
    ASSERT_TRUE(time >= kJanuaryStart && time < kAprilStart) << time;
}

}  // namespace
}  // namespace adsegment::simulation
