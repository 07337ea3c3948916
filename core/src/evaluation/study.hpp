#pragma once

#include <cstdint>
#include <vector>

#include "adsegment/evaluation/options.hpp"
#include "audience/partitioned_audience.hpp"
#include "evaluation/evaluation.hpp"

namespace adsegment::evaluation {

// The state from which study_ads() and study_users() compute their tables on demand.
struct Study {
  static constexpr const char* kKind = "study";
  static constexpr const char* kExpected = "a study from cross_validate() or evaluate_segments()";

  partition::Partitioned<audience::Events> events;
  FoldOptions fold_options;
  // In ascending order, parallel to `segmentations`.
  std::vector<Index> k_values;
  std::vector<partition::Partitioned<Segmentation>> segmentations;
  Index best_k = 0;
  // Names of labels 1 to k, if the caller supplied the segments.
  Dictionary names;
  bool has_strata = false;

  // Throws InputError if `k` is not in `k_values`.
  const partition::Partitioned<Segmentation>& get_segmentation(Index k) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("events", self.events);
    visit("folding", self.fold_options);
    visit("ks", self.k_values);
    visit("segmentations", self.segmentations);
    visit("best_k", self.best_k);
    visit("names", self.names);
    visit.since(2, "has_strata", self.has_strata);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_range("folding.fold_count", fold_options.fold_count, 2, kMaxFolds);
    validator.check_length("segmentations", std::ssize(segmentations), std::ssize(k_values),
                           "the length of `ks`");
    for (Index i = 0; i < std::ssize(k_values); ++i) {
      validator.check_range("ks", k_values[i], 1, kMaxLabels);
      if (names.size() > 0) validator.check_length("names", names.size(), k_values[i], "k");
      const std::string key = "segmentations." + std::to_string(i);
      validator.check_condition(key + ".spread",
                                segmentations[i].partitioning == events.partitioning,
                                "differs from `events.spread`");
      // Partitions on disk or on a cluster are checked when they are read.
      if (!events.partitioning.is_in_memory()) continue;
      segmentations[i].local_value.validate_shape(validator.enter_member(key + ".whole"),
                                                  k_values[i], fold_options.fold_count,
                                                  events.local_value.users.size());
    }
  }
};

struct CrossValidationResult {
  Study study;
  // In ascending order of k.
  std::vector<Evaluation> evaluations;
  audience::EventSummary events;
  Strings caveats;
  audience::Removals removed;
};

CrossValidationResult cross_validate(const audience::PartitionedAudience& audience,
                                     const CrossValidationOptions& options, const Context& context);

struct LabelledEvents {
  Frame events;
  Frame segments;
  ColumnMap columns;
  Dictionary unknown_users;
};

CrossValidationResult evaluate_segments(const LabelledEvents& input, Index fold_count,
                                        std::uint64_t seed, const Context& context);

}  // namespace adsegment::evaluation
