#include "capping/model/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "stats/quantile_sketch.hpp"

namespace adsegment::capping {
namespace {

constexpr Index kMaxIntegerCategories = 32;

bool is_missing_at(const Feature& feature, Index row) {
  return feature.codes.empty() ? !std::isfinite(feature.numbers[row]) : feature.codes[row] < 0;
}

// The distribution of a feature's values. Additive over partitions.
struct FeatureDistribution {
  std::string name;
  bool is_categorical = false;
  // Unset once the feature is known to be numeric.
  std::optional<Dictionary> categories;
  stats::QuantileSketch numbers;

  FeatureDistribution& operator+=(const FeatureDistribution& other) {
    is_categorical = is_categorical && other.is_categorical;
    numbers += other.numbers;
    if (categories && other.categories &&
        (is_categorical || std::ssize(numbers.bins) <= kMaxIntegerCategories)) {
      categories = merge_dictionaries(*categories, *other.categories);
    } else {
      categories.reset();
    }
    return *this;
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("name", self.name);
    visit("is_label", self.is_categorical);
    visit("categories", self.categories);
    visit("numbers", self.numbers);
  }
};

FeatureDistribution compute_distribution(const Feature& feature, const Context& context) {
  FeatureDistribution distribution{feature.name, feature.is_categorical, {}, {}};
  stats::QuantileSketch::Builder numbers;
  if (is_discrete(feature)) {
    const Feature labels = to_categorical(feature, context);
    std::vector<Index> counts(labels.levels.size());
    for (const Code code : labels.codes) {
      if (code >= 0) ++counts[code];
    }
    Mask used(counts.size());
    for (Index code = 0; code < std::ssize(counts); ++code) {
      used[code] = counts[code] > 0 ? 1 : 0;
      // The values of another partition may make the feature numeric.
      if (used[code] != 0 && code < labels.levels.numbers.size()) {
        numbers.add(static_cast<double>(labels.levels.numbers[code]), counts[code]);
      }
    }
    distribution.categories = filter_dictionary(labels.levels, used);
  } else {
    for (const Index row : make_interruptible_range(feature.size())) {
      if (!is_missing_at(feature, row)) numbers.add(feature.get_number(row));
    }
  }
  distribution.numbers = numbers.build();
  return distribution;
}

partition::ElementwiseSum<FeatureDistribution> compute_distributions(const ImpressionLog& log,
                                                                     const Strings& names,
                                                                     const Context& context) {
  partition::ElementwiseSum<FeatureDistribution> distributions;
  for (const std::string& name : names)
    distributions.elements.push_back(compute_distribution(log.get_feature(name), context));
  return distributions;
}

Encoding make_encoding(const FeatureDistribution& distribution, Index remaining_bin_count) {
  if (distribution.categories) return {distribution.name, *distribution.categories, {}, {}};
  const stats::QuantileSketch& sketch = distribution.numbers;
  const Index total = sketch.get_total_count();
  std::vector<double> bin_edges;
  std::vector<double> bin_centers;
  // Each bin takes an equal share of the remaining rows, plus all rows tied with its last value.
  for (Index first = 0; first < total; --remaining_bin_count) {
    const auto [last, preceding_count] =
        sketch.find_bin(first + (total - first - 1) / remaining_bin_count);
    const Index end = preceding_count + sketch.bins[last].count;
    if (first > 0) bin_edges.push_back(sketch.bins[sketch.find_bin(first).first].min_value);
    bin_centers.push_back(sketch.bins[sketch.find_bin(first + (end - first) / 2).first].min_value);
    first = end;
  }
  return {distribution.name, {}, std::move(bin_edges), std::move(bin_centers)};
}

std::string format_bin(const Array<double>& bin_edges, Code bin) {
  if (bin_edges.empty()) return "known";
  if (bin == 0) return "under " + format_number(bin_edges[0], 6);
  const std::string from = "from " + format_number(bin_edges[bin - 1], 6);
  return bin == bin_edges.size() ? from : from + " to under " + format_number(bin_edges[bin], 6);
}

}  // namespace

bool is_discrete(const Feature& feature) {
  if (feature.is_categorical) return true;
  std::set<double> distinct;
  for (const Index row : make_interruptible_range(feature.size())) {
    const double number = feature.get_number(row);
    if (is_missing(number)) continue;
    distinct.insert(number);
    if (!is_integer(number) || std::ssize(distinct) > kMaxIntegerCategories) return false;
  }
  return true;
}

Encoding fit_encoding(const Feature& feature, Index max_bin_count, const Context& context) {
  return make_encoding(compute_distribution(feature, context), max_bin_count);
}

Encodings fit_encodings(const PartitionedLog& log, const Strings& names, Index max_bin_count,
                        const Context& context) {
  Encodings encodings;
  for (const FeatureDistribution& distribution :
       partition::reduce_partitions<"capping.compute_distributions", compute_distributions>(
           context.make_subcontext(0), log.partitions, names)
           .elements) {
    encodings.push_back(make_encoding(distribution, max_bin_count));
  }
  return encodings;
}

Array<Code> Encoding::encode(const Feature& feature, const Context& context) const {
  if (is_numeric() && feature.levels.texts.size() > 0) {
    throw InputError(quote_text(name) +
                     " held numbers when the policy was fitted, and now holds text. " +
                     "Convert it to numbers.");
  }
  Buffer<Code> levels =
      is_numeric() ? Buffer<Code>(feature.size()) : recode_feature(categories, feature, context);
  for_each_index(context, make_even_blocks(feature.size()), [&](Index row) {
    if (is_missing_at(feature, row)) {
      levels[row] = get_missing_level();
    } else if (is_numeric()) {
      const double* upper_edge =
          std::upper_bound(bin_edges.begin(), bin_edges.end(), feature.get_number(row));
      levels[row] = static_cast<Code>(upper_edge - bin_edges.begin());
    } else if (levels[row] < 0) {
      levels[row] = get_unseen_level();
    }
  });
  return levels;
}

std::string Encoding::format_level(Code level) const {
  std::string label = name;
  std::replace(label.begin(), label.end(), '_', ' ');
  if (level >= get_missing_level()) return label + " unknown";
  if (is_numeric()) return label + " " + format_bin(bin_edges, level);
  const std::string value = categories.format_id(level);
  if (categories.type == "bool") return value == "0" ? "not " + label : label;
  return label + " " + value;
}

Feature Encoding::decode(const Array<Code>& levels) const {
  Buffer<Code> codes(levels.size());
  std::replace_copy_if(
      levels.begin(), levels.end(), codes.begin(),
      [&](Code level) { return level >= get_missing_level(); }, kNoCode);
  if (!is_numeric()) return {name, categories, std::move(codes), {}, true};
  Strings bin_labels;
  for (Code bin = 0; bin < bin_centers.size(); ++bin)
    bin_labels.push_back(format_bin(bin_edges, bin));
  return {name, {{}, to_texts(bin_labels), "text", false}, std::move(codes), {}, true};
}

}  // namespace adsegment::capping
