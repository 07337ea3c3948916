#include <chrono>

#include "api/fixture.hpp"

namespace adsegment {
namespace {

TEST_F(CapApi, FitDefaultsToProfitByCampaignAndEarlierClicks) {
  const CapPolicy policy = fit_caps(log, {.prices = prices});
  EXPECT_EQ(policy.get_method(), CapMethod::kProfit);
  EXPECT_EQ(Frame(policy.get_rules()).names,
            (Strings{"campaign", "clicked_before", "cap", "pairs", "rule"}));
}

TEST_F(CapApi, ComparisonReportsDefaultSplitAndUsesDefaultMethods) {
  const Context context;
  EXPECT_EQ(to_strings(compare_caps(log, {.prices = prices}, {}, context)["method"]),
            (Strings{"none", "mean", "static", "campaign", "profit"}));
  const Strings messages = context.take_messages();
  ASSERT_EQ(messages.size(), 1);
  EXPECT_NE(messages[0].find("last third"), std::string::npos);
}

TEST_F(CapApi, SplitAcceptsChronoTime) {
  const std::chrono::sys_seconds march = std::chrono::sys_days(std::chrono::March / 1 / 2024);
  const auto count_impressions = [&](const std::optional<TimePoint>& split) {
    return replay_cap(log, 3, {.prices = prices, .split = split})["impressions"].get_number(0);
  };
  EXPECT_LT(count_impressions(march), count_impressions(std::nullopt));
}

TEST_F(CapApi, ReplayTakesUnsetCountingOptionsFromPolicy) {
  const CapPolicy policy =
      fit_caps(log, {.counting = {.count = CountedEvent::kImpressions}}, {CapMethod::kMean});
  const auto compute_profit = [&](const auto& cap, const ExplicitCountingOptions& counting) {
    return replay_cap(log, cap, {.prices = prices, .counting = counting})["profit"].get_number(0);
  };
  const double cap = policy.get_default_cap();
  EXPECT_EQ(compute_profit(policy, {}), compute_profit(cap, {.count = CountedEvent::kImpressions}));
  EXPECT_NE(compute_profit(policy, {}), compute_profit(cap, {}));
  EXPECT_INPUT_ERROR(
      compute_profit(policy, {.count = CountedEvent::kViews}),
      R"(`count` is "views", but the policy was fitted with `count` = "impressions".)");
  EXPECT_INPUT_ERROR(compute_profit(policy, {.reset_on_click = true}), "`reset_on_click` is true");
}

TEST_F(CapApi, CurveFromCountsRejectsOptionsThatNeedImpressions) {
  const Table counts = Table()
                           .add_column("exposure", Numbers{1, 2})
                           .add_column("impressions", Numbers{90, 40})
                           .add_column("clicks", Numbers{2, 0});
  EXPECT_EQ(frequency_curve(counts, {.prices = prices}).get_row_count(), 3);
  EXPECT_INPUT_ERROR(frequency_curve(counts, {.counting = {.per = Period::kDay}}), "`per` needs");
}

TEST_F(CapApi, RejectsInvalidOptions) {
  EXPECT_INPUT_ERROR(replay_cap(log, 1.5, {.prices = prices}), "1.5 is not a cap");
  EXPECT_INPUT_ERROR(replay_cap(log, 1, {.prices = {.cpm = -1.0}}), "`cpm` must be a number");
  EXPECT_INPUT_ERROR(replay_cap(log, 1, {.by = {"campaign", "campaign"}}), "twice");
  EXPECT_INPUT_ERROR(fit_caps(log, {.min_cap = -1}), "`min_cap` must");
  EXPECT_INPUT_ERROR(fit_caps(log, {}, {.regressor = "linear"}), "`regressor` is for the methods");
  EXPECT_INPUT_ERROR(fit_caps(log, {}, {.regressor = "m5"}), R"(must be "model_tree")");
  EXPECT_INPUT_ERROR(compare_caps(log, {}, {.methods = {}}), "at least one method");
  EXPECT_INPUT_ERROR(compare_caps(log, {}, {.methods = {{"a", {.classifier = "svm"}}}}),
                     "`methods.a.classifier` is for");
}

}  // namespace
}  // namespace adsegment
