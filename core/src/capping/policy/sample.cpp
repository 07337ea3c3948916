#include "capping/policy/sample.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "capping/log/take_rows.hpp"
#include "capping/policy/stage.hpp"
#include "common/hash.hpp"

namespace adsegment::capping {
namespace {

// Some learners fail to fit on fewer examples.
constexpr Index kMinExamples = 20;

using HashedIndices = std::vector<std::pair<std::uint64_t, Index>>;

// Reduces `rows` to the `max_class_size` smallest hashes of each class. Returns the original
// indices of the retained rows.
Array<Index> retain_smallest_hashes(std::vector<ExampleSample::Row>& rows, Index max_class_size) {
  std::vector<Index> retained_indices;
  for (const bool clicked : {true, false}) {
    HashedIndices hashed;
    for (const Index i : make_interruptible_range(std::ssize(rows))) {
      if (rows[i].clicked == clicked) hashed.emplace_back(rows[i].hash, i);
    }
    const Index retained_count = std::min(max_class_size, std::ssize(hashed));
    std::nth_element(hashed.begin(), hashed.begin() + retained_count, hashed.end());
    sort_interruptibly(hashed.begin(), hashed.begin() + retained_count);
    for (Index i = 0; i < retained_count; ++i) retained_indices.push_back(hashed[i].second);
  }
  std::vector<ExampleSample::Row> retained_rows;
  retained_rows.reserve(retained_indices.size());
  for (const Index i : retained_indices) retained_rows.push_back(rows[i]);
  rows = std::move(retained_rows);
  return retained_indices;
}

ExampleSample sample_partition(const ImpressionLog& log, const CountingOptions& counting,
                               const Strings& features, Index max_class_size, std::uint64_t seed,
                               const Context& context) {
  const Examples examples = find_examples(log, counting, context);
  const std::uint64_t key = salt_seed(seed, Salt::kSample);
  ExampleSample sample{max_class_size, std::vector<ExampleSample::Row>(examples.size()), {}};
  Index index_in_pair = 0;
  for (const Index i : make_interruptible_range(examples.size())) {
    const Example& example = examples[i];
    index_in_pair = i > 0 && examples[i - 1].pair == example.pair ? index_in_pair + 1 : 0;
    const std::uint64_t user_hash = log.users.hash_id(example.user);
    const std::uint64_t pair_hash = combine_hash(
        combine_hash(key, user_hash), log.campaigns.hash_id(log.pairs.items[example.pair]));
    sample.rows[i] = {combine_hash(pair_hash, index_in_pair), user_hash, example.view_count,
                      example.clicked};
  }
  const Array<Index> pairs =
      get_example_pairs(take_rows(examples, retain_smallest_hashes(sample.rows, max_class_size)));
  for (const std::string& name : features)
    sample.features.push_back(log.get_feature(name).take_rows(pairs));
  return sample;
}

}  // namespace

const Feature& ExampleSample::get_feature(const std::string& name) const {
  return *std::find_if(features.begin(), features.end(),
                       [&](const Feature& feature) { return feature.name == name; });
}

std::vector<Index> ExampleSample::select_training_rows(const std::string& role) const {
  const bool is_classifier = role == kClassifier;
  const Index click_count =
      std::count_if(rows.begin(), rows.end(), [](Row row) { return row.clicked; });
  const Index available_count =
      is_classifier ? std::min(click_count, std::ssize(rows) - click_count) : click_count;
  if (available_count < kMinExamples) {
    throw InputError("The " + role + " needs at least " + format_count(kMinExamples, "click") +
                     (is_classifier ? " and as many pairs without one" : "") +
                     " to learn from, and has " + format_integer(available_count) +
                     ". Use a longer log, or the method \"profit\".");
  }
  // The minority class has larger hashes, so rehashing is needed to interleave the classes.
  HashedIndices selected;
  for (Index i = 0;
       i < std::min(available_count, is_classifier ? max_class_size / 2 : max_class_size); ++i) {
    selected.emplace_back(mix_bits(rows[i].hash), i);
    if (is_classifier) selected.emplace_back(mix_bits(rows[click_count + i].hash), click_count + i);
  }
  sort_interruptibly(selected.begin(), selected.end());
  std::vector<Index> shuffled;
  for (const auto& [hash, row] : selected) shuffled.push_back(row);
  return shuffled;
}

ExampleSample& ExampleSample::operator+=(const ExampleSample& other) {
  rows.insert(rows.end(), other.rows.begin(), other.rows.end());
  const Array<Index> retained_indices = retain_smallest_hashes(rows, max_class_size);
  for (Index i = 0; i < std::ssize(features); ++i) {
    features[i] = concatenate_features(features[i], other.features[i]).take_rows(retained_indices);
  }
  return *this;
}

ExampleSample sample_examples(const PartitionedLog& log, const CountingOptions& counting,
                              const Strings& features, Index max_class_size, std::uint64_t seed,
                              const Context& context) {
  return partition::reduce_partitions<"capping.sample_partition", sample_partition>(
      context, log.partitions, counting, features, max_class_size, seed);
}

}  // namespace adsegment::capping
