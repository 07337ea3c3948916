// The learners' training sample: the examples of each class (clicked or not) with the smallest
// hashes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "capping/policy/examples.hpp"

namespace adsegment::capping {

struct ExampleSample {
  struct Row {
    std::uint64_t hash;
    std::uint64_t user_hash;
    std::int32_t view_count;
    bool clicked;
  };

  // The maximum number of rows retained per class.
  Index max_class_size = 0;
  // Clicked examples precede unclicked examples.
  std::vector<Row> rows;
  // Each feature is parallel to `rows`.
  Features features;

  const Feature& get_feature(const std::string& name) const;

  // Returns shuffled indices into `rows`: the clicks if `role` is kRegressor, or equally many
  // clicked and unclicked examples if `role` is kClassifier. Throws InputError if there are too
  // few.
  std::vector<Index> select_training_rows(const std::string& role) const;

  ExampleSample& operator+=(const ExampleSample& other);

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("most", self.max_class_size);
    visit("rows", self.rows);
    visit("features", self.features);
  }
};

ExampleSample sample_examples(const PartitionedLog& log, const CountingOptions& counting,
                              const Strings& features, Index max_class_size, std::uint64_t seed,
                              const Context& context);

}  // namespace adsegment::capping
