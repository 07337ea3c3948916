#include "api/fixture.hpp"
#include "temporary_directory.hpp"

namespace adsegment {
namespace {

TEST_F(SegmentApi, FitUsesDefaultOptionsAndContext) {
  const LdaModel model = fit_lda(users, 3);
  EXPECT_EQ(model.get_k(), 3);
  EXPECT_EQ(model.get_method(), LdaMethod::kGibbs);
  EXPECT_EQ(model.get_weighting(), Weighting::kBinary);
  EXPECT_EQ(model.get_user_count(), users.get_user_count());
  EXPECT_EQ(segment_tokens(model).get_row_count(), 3 * 10);
  EXPECT_EQ(topic_matrix(model).values.size(), 3 * model.get_token_count());
}

TEST_F(SegmentApi, TableAndAudienceGiveSameModelOnAnyThreadCount) {
  EXPECT_EQ(to_numbers(fit_lda(log.behaviour, 3, short_fit, Context(1)).get_totals()),
            to_numbers(fit_lda(users, 3, short_fit, Context(3)).get_totals()));
}

TEST_F(SegmentApi, DropsDefaultUnknownUsersUnlessReplaced) {
  const LdaModel model = fit_lda(users, 3, short_fit);
  const Table behaviour =
      Table().add_column("user", Numbers{-1, 0, 5}).add_column("token", Numbers{1, 1, 1});
  const auto get_assigned_users = [&](Users x) {
    return to_numbers(std::get<Table>(assign_segments(model, std::move(x)))["user"]);
  };
  EXPECT_EQ(get_assigned_users(behaviour), Numbers{5});
  EXPECT_EQ(get_assigned_users({behaviour, {.unknown_users = Numbers{5}}}), (Numbers{-1, 0}));
}

TEST_F(SegmentApi, CrossValidationDefaultsToThreeSegmentCountsAndFiveFolds) {
  const Table fits = cross_validate(users, {.lda = {.iterations = 1}}).get_fits();
  ASSERT_EQ(fits.get_row_count(), 3 * 5);
  EXPECT_EQ(fits["k"].get_number(0), 10);
  EXPECT_EQ(fits["k"].get_number(14), 160);
}

TEST_F(SegmentApi, RejectsValuesOutsideTheirDomains) {
  EXPECT_INPUT_ERROR(fit_lda(users, 1), "`k` must be a whole number from 2 to 4,096, not 1.");
  EXPECT_INPUT_ERROR(fit_lda(users, 3, {.alpha = kMissing}), "not a missing value.");
  EXPECT_INPUT_ERROR(fit_lda(users, 3, {.method = static_cast<LdaMethod>(3)}), "`method` must");
  EXPECT_INPUT_ERROR(fit_lda(users, 3, {.seed = kMaxExactDouble + 1}), "`seed` must");
  EXPECT_INPUT_ERROR(cross_validate(users, {.k = {}}), "not 0 values.");
  EXPECT_INPUT_ERROR(cross_validate(users, {.folds = 1}), "`folds` must");
  EXPECT_INPUT_ERROR(cross_validate(users, {.checkpoint = ""}), "`checkpoint` must");
  EXPECT_INPUT_ERROR(cross_validate(users, {.lda = {.iterations = 0}}), "`iterations` must");
  EXPECT_INPUT_ERROR(plan_targeting(users, 3, {.reach = 1.5}), "from 0.001 to 1, not 1.5.");
  EXPECT_INPUT_ERROR(clean_audience(users, {.robot_ctr = 2}), "`robot_ctr` must");
  EXPECT_INPUT_ERROR(simulate_search_log(0), "`users` must");
}

TEST_F(SegmentApi, RejectsInconsistentOptions) {
  EXPECT_INPUT_ERROR(plan_targeting(users, 3, {.lda = {.kappa = 0.5}}), "`kappa` applies to");
  const Study study = cross_validate(users, {.k = {3}, .folds = 2, .lda = short_fit});
  EXPECT_EQ(study_ads(study, {.fold = 2}).get_row_count(), users.get_ad_count());
  EXPECT_INPUT_ERROR(study_ads(study, {.fold = 3}), "from 1 to 2, not 3.");
  EXPECT_INPUT_ERROR(study_ads(study, {.reach = 0.25}), "`reach` must be one of");
  EXPECT_INPUT_ERROR(study_ads(study, {.estimate = EstimateKind::kInSample, .fold = 1}),
                     "held-out estimates only");
}

TEST_F(SegmentApi, LoadedPlanGivesSameScores) {
  const TargetingPlan plan = plan_targeting(users, 3, {.folds = 2, .lda = short_fit});
  EXPECT_EQ(plan.get_reach(), 0.2);
  const TemporaryDirectory directory;
  save_model(plan, directory.get_path("plan"));
  const auto loaded = std::get<TargetingPlan>(load_model(directory.get_path("plan")));
  EXPECT_EQ(loaded.get_model().get_k(), 3);
  EXPECT_EQ(to_numbers(std::get<Table>(score_users(loaded, users))["score"]),
            to_numbers(std::get<Table>(score_users(plan, users))["score"]));
}

}  // namespace
}  // namespace adsegment
