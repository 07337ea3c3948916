#include "capping/policy/training.hpp"

#include <algorithm>
#include <cmath>

#include "common/hash.hpp"

namespace adsegment::capping {
namespace {

double get_target(const ExampleSample::Row& example, const Stage& stage) {
  if (stage.role == kRegressor) return example.view_count;
  return example.clicked ? 1 : 0;
}

struct HeldOutPrediction {
  double actual;
  double predicted;
  // The mean target of the training folds.
  double baseline;
};

Scores compute_scores(const Stage& stage, const std::vector<HeldOutPrediction>& results) {
  Scores scores;
  const auto add_score = [&](const char* metric, double value) {
    scores.push_back({stage.role, get_display_name(stage.learner), metric, value});
  };
  if (stage.role == kRegressor) {
    double squared_error = 0;
    double baseline_squared_error = 0;
    for (const auto& [actual, predicted, baseline] : results) {
      squared_error += (actual - predicted) * (actual - predicted);
      baseline_squared_error += (actual - baseline) * (actual - baseline);
    }
    add_score("relative_rmse", baseline_squared_error > 0
                                   ? std::sqrt(squared_error / baseline_squared_error)
                                   : kMissing);
    return scores;
  }
  // Indexed by class: 0 is unclicked and 1 is clicked.
  double total_counts[2] = {};
  double correct_counts[2] = {};
  for (const HeldOutPrediction& result : results) {
    const bool clicked = result.actual == 1;
    total_counts[clicked ? 1 : 0] += 1;
    correct_counts[clicked ? 1 : 0] += is_click_predicted(result.predicted) == clicked ? 1 : 0;
  }
  add_score("accuracy",
            (correct_counts[0] + correct_counts[1]) / (total_counts[0] + total_counts[1]));
  add_score("sensitivity", correct_counts[1] / total_counts[1]);
  add_score("specificity", correct_counts[0] / total_counts[0]);
  return scores;
}

}  // namespace

Scores train_stage(const Stage& stage, const ExampleSample& sample, const std::vector<Index>& rows,
                   const Encodings& encodings, const Factors& factors,
                   const LearnerOptions& options, const Context& context) {
  const Index fold_count = options.folds < 2 ? 0 : options.folds;
  // Fits the host's learner on `examples` and returns their mean target.
  const auto fit_learner = [&](const std::vector<Index>& examples) {
    std::vector<double> targets;
    targets.reserve(examples.size());
    for (const Index row : examples) targets.push_back(get_target(sample.rows[row], stage));
    const auto seed = static_cast<int>(salt_seed(options.seed, Salt::kLearner) >> 34);
    context.get_learners().fit(stage.role, stage.learner,
                               build_design_matrix(stage, encodings, factors, examples), targets,
                               seed + 1);
    context.advance_progress(1 / static_cast<double>(fold_count + 1));
    return std::accumulate(targets.begin(), targets.end(), 0.0) /
           static_cast<double>(targets.size());
  };

  const std::uint64_t key = salt_seed(options.seed, Salt::kFold);
  std::vector<HeldOutPrediction> results;
  for (Index fold = 0; fold < fold_count; ++fold) {
    std::vector<Index> training_rows;
    std::vector<Index> held_out_rows;
    for (const Index row : rows) {
      const bool is_held_out =
          reduce_to_range(combine_hash(key, sample.rows[row].user_hash), fold_count) == fold;
      (is_held_out ? held_out_rows : training_rows).push_back(row);
    }
    if (held_out_rows.empty() || training_rows.empty()) continue;
    const double baseline = fit_learner(training_rows);
    const std::vector<double> predictions =
        predict_stage(stage, encodings, factors, held_out_rows, context);
    for (Index i = 0; i < std::ssize(held_out_rows); ++i) {
      results.push_back(
          {get_target(sample.rows[held_out_rows[i]], stage), predictions[i], baseline});
    }
  }
  fit_learner(rows);
  return results.empty() ? Scores() : compute_scores(stage, results);
}

}  // namespace adsegment::capping
