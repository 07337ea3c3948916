#include "capping/log/make_log.hpp"
#include "capping/policy/fit.hpp"
#include "capping/replay/curve.hpp"
#include "simulation/display_log.hpp"
#include "support.hpp"

namespace adsegment::capping {
namespace {

class CapPolicyTest : public CoreTest {
 protected:
  PartitionedLog make_partitioned_log(const Table& rows) {
    return make_log(partition::InputTables({{"impressions", rows}}), {}, context);
  }

  Table impressions = simulation::generate_display_log(1'500, 1, context).impressions;
  PartitionedLog log = make_partitioned_log(impressions);
  FitSettings settings{{}, {{"cpm", 1.0}, {"click_value", 0.4}}, 1, {}, {}};
};

TEST_F(CapPolicyTest, MergedPartitionCurvesEqualUnpartitionedCurve) {
  const ReplayOptions options =
      make_replay_options(log, {}, resolve_campaign_prices(log.summary, settings.prices, context),
                          {}, ReplayOptions::kNoSplit, context);
  const auto compute_curve_sum = [&](const PartitionedLog& partition) {
    return accumulate_curves(partition, options, {}, context).sums[0];
  };
  ReplaySum merged;
  for (int partition = 0; partition < 3; ++partition) {
    Numbers users = to_numbers(impressions["user"]);
    for (double& user : users) user = static_cast<int>(user) % 3 == partition ? user : kMissing;
    Table rows;
    for (const auto& [name, column] : impressions.get_columns()) {
      rows.add_column(name, name == "user" ? Column(users) : column);
    }
    merged += compute_curve_sum(make_partitioned_log(rows));
  }
  const Curves expected = finalize_curves({compute_curve_sum(log)}, options, {});
  const Curves actual = finalize_curves({merged}, options, {});
  ASSERT_EQ(actual.caps, expected.caps);
  for (Index i = 0; i < std::ssize(expected.rows); ++i) {
    EXPECT_EQ(actual.rows[i].totals.clicks, expected.rows[i].totals.clicks);
    EXPECT_NEAR(actual.rows[i].profit.lower, expected.rows[i].profit.lower, 1e-6);
    EXPECT_NEAR(actual.rows[i].gain.upper, expected.rows[i].gain.upper, 1e-6);
  }
}

TEST_F(CapPolicyTest, RegressionThrowsIfHostHasNoLearners) {
  const MethodSpec method_spec{CapMethod::kRegression, {}, "", "linear", {"campaign"}, 0};
  EXPECT_TRUE(throws_input_error(
      [&] { fit_policy(log, std::nullopt, method_spec, settings, context); }, "needs a learner"));
}

}  // namespace
}  // namespace adsegment::capping
