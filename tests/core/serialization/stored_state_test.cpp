// Property: a corrupted object of any kind is either rejected with InputError or safe to use.
#include <filesystem>

#include "adsegment/simulation.hpp"
#include "audience/cleaning.hpp"
#include "audience/read_audience.hpp"
#include "capping/log/make_log.hpp"
#include "capping/log/split.hpp"
#include "capping/policy/examples.hpp"
#include "capping/policy/fit.hpp"
#include "capping/policy/rules.hpp"
#include "capping/replay/curve.hpp"
#include "common/sequence.hpp"
#include "evaluation/checkpoint.hpp"
#include "evaluation/detail_tables.hpp"
#include "io/log_file.hpp"
#include "lda/partitioned_fit.hpp"
#include "lda/tables.hpp"
#include "serialization/archive_file.hpp"
#include "serialization/corruption.hpp"
#include "targeting/plan_tables.hpp"
#include "targeting/recommendation.hpp"
#include "targeting/scores.hpp"
#include "temporary_directory.hpp"

namespace adsegment::serialization {
namespace {

constexpr Partitioning kOnDisk{Partitioning::Backend::kDisk, 2};

struct ConstantLearners : Learners {
  void fit(const std::string& /*stage*/, const std::string& /*learner*/, const Table& /*x*/,
           const Column& /*y*/, int /*seed*/) override {}
  Column predict(const std::string& /*stage*/, const Table& x) override {
    return Numbers(x.get_row_count(), 2);
  }
};

class StoredStateTest : public testing::Test {
 protected:
  template <class T, class Use>
  static void exercise_corrupted_objects(const T& object, const Use& use) {
    consume_corruptions(pack_object(object),
                        [&](const Archive& archive) { use(unpack_object<T>(archive)); });
  }

  static Frame to_partitioned_frame(const Table& table, Partitioning partitioning) {
    Frame frame = table;
    frame.partitioning = partitioning;
    return frame;
  }

  static lda::LdaSettings make_settings(LdaMethod method = LdaMethod::kGibbs, Index k = 3) {
    lda::LdaSettings settings;
    settings.k = k;
    settings.method = method;
    settings.weighting = Weighting::kCount;
    settings.iterations = 1;
    return settings;
  }

  audience::PartitionedAudience make_audience(Partitioning partitioning = {}) const {
    const SearchLog log = simulate_search_log(40, {.interests = 2, .ads = 3}, context);
    return audience::read_audience(
        {to_partitioned_frame(log.events, partitioning), log.behaviour, {}, {}, {}, {}}, {},
        context);
  }

  evaluation::Study make_study(const audience::PartitionedAudience& users) const {
    return evaluation::cross_validate(users, {{2, 3}, 2, true, {}, make_settings()}, context).study;
  }

  capping::PartitionedLog make_impression_log(Partitioning partitioning = {}) const {
    const std::vector<Index> indices = make_sequence<Index>(240);
    Column times(make_sequence<double>(std::ssize(indices)));
    times.type = "time";
    Table rows;
    rows.add_column("user", indices, [](Index row) { return row % 20; })
        .add_column("campaign", indices, [](Index row) { return row % 3; })
        .add_column("time", times)
        .add_column("clicked", indices, [](Index row) { return Index{row % 7 == 0}; })
        .add_column("cost", indices, [](Index /*row*/) { return 0.001; })
        .add_column("ad_format", indices, [](Index row) { return std::string(1 + row % 2, 'a'); })
        .add_column("score", indices, [](Index row) { return static_cast<double>(row) / 7; });
    return capping::make_log(
        partition::InputTables({{"impressions", to_partitioned_frame(rows, partitioning)}}), {},
        context);
  }

  void compute_rows(const partition::UserTable& table) const {
    if (const auto* lazy_table = std::get_if<partition::PartitionedTable>(&table))
      lazy_table->read_partition(0, context);
  }

  ConstantLearners learners;
  Context context{1, make_services(learners)};
  capping::FitSettings fit_settings{
      {Period::kWeek}, {{"cpm", 1.0}, {"click_value", 0.4}}, 1, {0}, {}};
  capping::MethodSpec profit_spec{
      CapMethod::kProfit, {"campaign", "ad_format", "score"}, "", "", {}, 0};
};

TEST_F(StoredStateTest, Audience) {
  for (const Partitioning partitioning : {Partitioning(), kOnDisk}) {
    exercise_corrupted_objects(
        make_audience(partitioning), [&](const audience::PartitionedAudience& users) {
          audience::make_statements(users.summary);
          lda::fit_model(users.partitions, make_settings(LdaMethod::kOnline), context);
          if (partitioning.is_in_memory()) {
            make_study(users);
            targeting::plan_targeting(users, make_settings(), 0.2, 2, std::nullopt, context);
          }
          audience::clean_audience(users, {CleaningRules::kSafe, 1, 0.1, 1, 1}, context);
        });
  }
}

TEST_F(StoredStateTest, LdaModel) {
  const audience::Corpus corpus = make_audience().partitions.local_value.corpus;
  for (const lda::LdaSettings& settings : {make_settings(), make_settings(LdaMethod::kOnline),
                                           make_settings(LdaMethod::kVariational, 1)}) {
    exercise_corrupted_objects(
        lda::fit_model(corpus, settings, context), [&](const lda::LdaModel& model) {
          lda::describe_model(model);
          lda::make_top_token_table(model, 3, TokenRanking::kRelevance, context);
          lda::compute_topic_probabilities(model.topics, context);
          lda::make_membership_table(model, corpus, 2, context);
          lda::update_model(model, corpus, settings, context);
        });
  }
}

TEST_F(StoredStateTest, Study) {
  const SearchLog log = simulate_search_log(40, {.interests = 2, .ads = 3}, context);
  const Table segments =
      Table().add_column("user", Numbers{1, 2, 3}).add_column("segment", Strings{"a", "b", "b"});
  const evaluation::LabelledEvents labelled{log.events, segments, {}, {}};
  for (const evaluation::Study& original :
       {make_study(make_audience()), make_study(make_audience(kOnDisk)),
        evaluation::evaluate_segments(labelled, 2, 1, context).study}) {
    exercise_corrupted_objects(original, [&](const evaluation::Study& study) {
      compute_rows(evaluation::build_user_table(study, study.best_k, context));
      evaluation::build_ad_table(study, {study.best_k, 0, true}, context);
      evaluation::build_ad_table(study, {study.k_values.back(), 0, false, 0, 1}, context);
    });
  }
}

TEST_F(StoredStateTest, Checkpoint) {
  const audience::Corpus corpus = make_audience().partitions.local_value.corpus;
  for (const bool is_sample : {false, true}) {
    const TemporaryDirectory directory;
    const evaluation::FoldFitOptions options{{2, 1}, true, is_sample};
    const evaluation::Checkpoint checkpoint(directory.get_path(), corpus, options);
    checkpoint.save(make_settings(),
                    evaluation::fit_fold_models(corpus, options, make_settings(), context));
    const auto path = std::filesystem::directory_iterator(directory.get_path())->path();
    consume_corruptions(load_archive(path.string()), [&](const Archive& archive) {
      directory.write_file(path.filename().string(), to_bytes(archive));
      const auto models = checkpoint.load(make_settings(), context);
      if (!models) throw InputError("The checkpoint was rejected.");
      if (!is_sample) {
        models->segmentation.get_out_of_fold_labels(
            evaluation::assign_folds(corpus.users, options.fold_options));
      }
      for (const lda::Topics& topics : models->topics)
        lda::label_corpus(topics, corpus.vocabulary.tokens, corpus, context);
    });
  }
}

TEST_F(StoredStateTest, TargetingPlan) {
  const audience::PartitionedAudience users = make_audience();
  exercise_corrupted_objects(
      targeting::plan_targeting(users, make_settings(), 0.2, 2, std::nullopt, context),
      [&](const targeting::Plan& plan) {
        targeting::format_summary(plan);
        targeting::build_segments_table(plan);
        targeting::build_gains_table(plan);
        targeting::build_ads_table(plan);
        const Table scores =
            targeting::score_users(plan, users.partitions.local_value, {0, 2}, context);
        for (const double score : to_numbers(scores["score"])) ASSERT_LE(score, 1);
      });
}

TEST_F(StoredStateTest, ImpressionLog) {
  for (const Partitioning partitioning : {Partitioning(), kOnDisk}) {
    const capping::PartitionedLog original = make_impression_log(partitioning);
    const double split = (original.summary.first_time + original.summary.last_time) / 2;
    exercise_corrupted_objects(original, [&](const capping::PartitionedLog& log) {
      capping::make_statements(log.summary);
      compute_rows(capping::make_example_table(log, fit_settings.counting, context));
      const capping::ReplayOptions options = capping::make_replay_options(
          log, fit_settings.counting,
          capping::resolve_campaign_prices(log.summary, fit_settings.prices, context), {}, split,
          context);
      capping::finalize_curves(capping::accumulate_curves(log, options, {}, context).sums, options,
                               {});
      if (!partitioning.is_in_memory()) return;
      capping::replay_policy(
          log, capping::fit_policy(log, std::nullopt, profit_spec, fit_settings, context), options,
          capping::make_breakdown(log, {"ad_format"}, context), context);
      for (const CapMethod method : {CapMethod::kMean, CapMethod::kStatic}) {
        capping::fit_policy(log, split, {method, {}, "", "", {}, 0}, fit_settings, context);
      }
    });
  }
}

TEST_F(StoredStateTest, CapPolicy) {
  const capping::PartitionedLog log = make_impression_log();
  const capping::MethodSpec learner_spec{
      CapMethod::kTwoStage, {"campaign"}, "naive_bayes", "linear", {"score"}, 0};
  for (const capping::MethodSpec& spec : {profit_spec, learner_spec}) {
    exercise_corrupted_objects(capping::fit_policy(log, std::nullopt, spec, fit_settings, context),
                               [&](const capping::Policy& policy) {
                                 capping::make_statements(policy);
                                 capping::make_rules_table(policy);
                                 capping::make_cap_table(policy, log, context);
                               });
  }
}

TEST_F(StoredStateTest, PartitionedTable) {
  const auto table = evaluation::build_user_table(make_study(make_audience(kOnDisk)), 2, context);
  exercise_corrupted_objects(std::get<partition::PartitionedTable>(table),
                             [&](const partition::PartitionedTable& rows) { compute_rows(rows); });
}

TEST_F(StoredStateTest, LogFile) {
  exercise_corrupted_objects(io::LogFile{{"a.csv", "b.csv"}, "%Y", "UTC", "latin1", ",", kOnDisk},
                             [](const io::LogFile& file) {
                               EXPECT_FALSE(file.paths.empty());
                               EXPECT_EQ(file.partitioning.backend, Partitioning::Backend::kDisk);
                             });
}

TEST_F(StoredStateTest, ErrorNamesKindSourceMemberAndRemedy) {
  lda::LdaModel model =
      lda::fit_model(make_audience().partitions.local_value.corpus, make_settings(), context);
  model.topics.totals = Numbers(2);
  EXPECT_TRUE(throws_input_error(
      [&] { unpack_object<lda::LdaModel>(pack_object(model), "\"m.adseg\""); },
      "Invalid lda_model in \"m.adseg\": `topics.totals` has length 2, expected k = 3. Restore"));
}

}  // namespace
}  // namespace adsegment::serialization
