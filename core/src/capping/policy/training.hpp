// Fits and cross-validates a stage's learner on a bounded sample of the examples.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "adsegment/capping/policy_options.hpp"
#include "capping/policy/sample.hpp"
#include "capping/policy/stage.hpp"

namespace adsegment::capping {

struct Score {
  std::string stage;
  std::string learner;
  std::string metric;
  double value = 0;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("stage", self.stage);
    visit("learner", self.learner);
    visit("metric", self.metric);
    visit("value", self.value);
  }
};
using Scores = std::vector<Score>;

inline Strings get_metric_names() {
  return {"relative_rmse", "accuracy", "sensitivity", "specificity"};
}

// Returns the cross-validation scores, with folds split by user. On return, the host holds the
// learner fitted on all `rows` of `sample`. `factors` has the levels of every row of `sample`.
Scores train_stage(const Stage& stage, const ExampleSample& sample, const std::vector<Index>& rows,
                   const Encodings& encodings, const Factors& factors,
                   const LearnerOptions& options, const Context& context);

}  // namespace adsegment::capping
