// A learner that the host fits and stores. The core builds all of the learner's inputs.
#pragma once

#include <string>
#include <vector>

#include "capping/model/profiles.hpp"

namespace adsegment::capping {

constexpr const char* kClassifier = "classifier";
constexpr const char* kRegressor = "regressor";

// The name prefix with which a host identifies a user-defined learner.
constexpr std::string_view kCustomLearnerPrefix = "own:";
inline bool is_custom_learner(std::string_view learner) {
  return learner.starts_with(kCustomLearnerPrefix);
}
inline std::string get_display_name(const std::string& learner) {
  return is_custom_learner(learner) ? "own" : learner;
}

struct Stage {
  // kClassifier or kRegressor.
  std::string role;
  std::string learner;
  // Indices into the policy's encodings.
  Array<Index> encoding_indices;
  // For each of `encoding_indices`, the levels that get a one-hot column.
  std::vector<Array<Code>> indicator_levels;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("role", self.role);
    visit("learner", self.learner);
    visit("features", self.encoding_indices);
    visit("indicated", self.indicator_levels);
  }

  // Checks the indices into the `encodings` of the policy that holds this stage.
  void validate_indices(const Validator& validator, const Encodings& encodings) const {
    validator.check_range("features", encoding_indices, 0, std::ssize(encodings) - 1);
    validator.check_length("indicated", std::ssize(indicator_levels), encoding_indices.size(),
                           "the length of `features`");
    for (Index i = 0; i < encoding_indices.size(); ++i) {
      const Encoding& encoding = encodings[encoding_indices[i]];
      const Code min_level = encoding.is_numeric() ? encoding.get_missing_level() : 0;
      validator.check_range("indicated." + std::to_string(i), indicator_levels[i], min_level,
                            encoding.size() - 1);
    }
  }
};

// Returns a stage with one-hot columns for the most frequent levels among `rows`, which are profile
// indices.
Stage make_stage(const std::string& role, const std::string& learner, const Strings& features,
                 const Encodings& encodings, const Factors& factors,
                 const std::vector<Index>& rows);

// Returns the learner's input for the profiles in `rows`: numbers in [0, 1], or categorical columns
// for naive Bayes.
Table build_design_matrix(const Stage& stage, const Encodings& encodings, const Factors& factors,
                          const std::vector<Index>& rows);

// Returns a prediction for each of `rows`, from the learner that the host last fitted for
// `stage.role`.
std::vector<double> predict_stage(const Stage& stage, const Encodings& encodings,
                                  const Factors& factors, const std::vector<Index>& rows,
                                  const Context& context);

inline bool is_click_predicted(double prediction) { return prediction >= 0.5; }

}  // namespace adsegment::capping
