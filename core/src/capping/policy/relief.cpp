#include "capping/policy/relief.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "adsegment/common/interrupt.hpp"
#include "capping/model/encoding.hpp"
#include "common/random.hpp"

namespace adsegment::capping {
namespace {

// Coordinates with distance min(1, |a - b|). Categories are distinct integers, and numeric features
// are scaled to [0, 1]. A missing value is at distance 1 from every non-missing value.
using Axis = std::vector<double>;
constexpr double kMissingCoordinate = -2;

Axis scale_to_unit_range(Axis values) {
  double min_value = HUGE_VAL;
  double max_value = -HUGE_VAL;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    min_value = std::min(min_value, value);
    max_value = std::max(max_value, value);
  }
  const double range = max_value > min_value ? max_value - min_value : 1;
  for (double& value : values)
    value = std::isfinite(value) ? (value - min_value) / range : kMissingCoordinate;
  return values;
}

Axis make_axis(const Feature& feature, const Context& context) {
  if (is_discrete(feature)) {
    const Array<Code> levels = fit_encoding(feature, 1, context).encode(feature, context);
    return {levels.begin(), levels.end()};
  }
  Axis numbers(feature.size());
  for (const Index row : make_interruptible_range(feature.size()))
    numbers[row] = feature.get_number(row);
  return scale_to_unit_range(std::move(numbers));
}

std::uint64_t hash_row(std::uint64_t hash, const std::vector<Axis>& axes, Index axis_count,
                       Index row) {
  for (Index i = 0; i < axis_count; ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &axes[i][row], sizeof bits);
    hash = combine_hash(hash, bits);
  }
  return hash;
}

// Clicks are so noisy that the conventional 10 neighbours can rank irrelevant features first. Exact
// duplicates differ in no feature, and a neighbourhood that extends just beyond them is biased
// toward an arbitrary feature. If most rows have duplicates, every row is therefore a neighbour.
Index compute_default_neighbour_count(const std::vector<Axis>& axes, const Blocks& classes) {
  constexpr Index kDefaultNeighbourCount = 10;
  const Index row_count = std::ssize(axes.back());
  std::map<std::uint64_t, Index> duplicate_counts;
  for (Index row = 0; row < row_count; ++row)
    ++duplicate_counts[hash_row(0, axes, std::ssize(axes) - 1, row)];
  Index duplicated_row_count = 0;
  for (const auto& [hash, count] : duplicate_counts)
    duplicated_row_count += count > kDefaultNeighbourCount ? count : 0;
  if (2 * duplicated_row_count > row_count) return row_count;
  Index min_class_size = row_count;
  for (const Block members : classes)
    min_class_size = std::min(min_class_size, members.end - members.begin);
  return std::max(kDefaultNeighbourCount, min_class_size / 10);
}

// Returns a systematic sample of at most `sample_size` of `rows`, ordered by a hash of the row
// values, so that the sample does not depend on row order.
std::vector<Index> sample_rows(const std::vector<Index>& rows, Index sample_size,
                               const std::vector<Axis>& axes, std::uint64_t seed) {
  const std::uint64_t key = salt_seed(seed, Salt::kSample);
  std::vector<std::pair<std::uint64_t, Index>> order;
  order.reserve(rows.size());
  for (const Index row : make_interruptible_range(rows)) {
    order.emplace_back(hash_row(key, axes, std::ssize(axes), row), row);
  }
  sort_interruptibly(order.begin(), order.end());
  std::vector<Index> sampled_rows(std::min(sample_size, std::ssize(rows)));
  const Index offset = RandomStream(key).draw_index(std::ssize(rows));
  for (Index i = 0; i < std::ssize(sampled_rows); ++i) {
    sampled_rows[i] = order[(i * std::ssize(rows) + offset) / std::ssize(sampled_rows)].second;
  }
  return sampled_rows;
}

// Weighted sums over rows and their neighbours. The weights of a row's neighbours sum to 1 per
// class.
struct DifferenceSums {
  double target_sum = 0;
  // Per feature: the sum of its differences, and the sum of their products with the target's
  // differences.
  std::vector<double> feature_sums;
  std::vector<double> product_sums;

  DifferenceSums& operator+=(const DifferenceSums& other) {
    target_sum += other.target_sum;
    feature_sums.resize(other.feature_sums.size());
    product_sums.resize(other.feature_sums.size());
    for (Index i = 0; i < std::ssize(feature_sums); ++i) {
      feature_sums[i] += other.feature_sums[i];
      product_sums[i] += other.product_sums[i];
    }
    return *this;
  }
};

double compute_difference(double a, double b) { return std::min(1.0, std::abs(a - b)); }

// Adds to `sums` the `neighbour_count` nearest neighbours of `row` among `candidates`. The last
// element of `axes` is the target.
void add_neighbours(DifferenceSums& sums, const std::vector<Axis>& axes, Index row,
                    Block candidates, const std::vector<double>& distances, Index neighbour_count) {
  std::vector<double> nearest;
  for (Index other_row = candidates.begin; other_row < candidates.end; ++other_row) {
    if (other_row != row) nearest.push_back(distances[other_row]);
  }
  neighbour_count = std::min(neighbour_count, std::ssize(nearest));
  if (neighbour_count == 0) return;
  std::nth_element(nearest.begin(), nearest.begin() + neighbour_count - 1, nearest.end());
  const double max_distance = nearest[neighbour_count - 1];
  const Index closer_count = std::count_if(nearest.begin(), nearest.end(),
                                           [max_distance](double d) { return d < max_distance; });
  const double tie_weight =
      static_cast<double>(neighbour_count - closer_count) /
      static_cast<double>(std::count(nearest.begin(), nearest.end(), max_distance));
  for (Index other_row = candidates.begin; other_row < candidates.end; ++other_row) {
    if (other_row == row || distances[other_row] > max_distance) continue;
    const double weight = (distances[other_row] < max_distance ? 1 : tie_weight) /
                          static_cast<double>(neighbour_count);
    const double target_difference =
        weight * compute_difference(axes.back()[row], axes.back()[other_row]);
    sums.target_sum += target_difference;
    for (Index i = 0; i < std::ssize(sums.feature_sums); ++i) {
      const double feature_difference = compute_difference(axes[i][row], axes[i][other_row]);
      sums.feature_sums[i] += weight * feature_difference;
      sums.product_sums[i] += target_difference * feature_difference;
    }
  }
}

DifferenceSums sum_neighbour_differences(const std::vector<Axis>& axes, const Blocks& classes,
                                         Index neighbour_count, const Context& context) {
  const Index row_count = std::ssize(axes.back());
  const Index feature_count = std::ssize(axes) - 1;
  return sum_blocks(context, make_even_blocks(row_count, 64), [&](Block block, int /*worker*/) {
    DifferenceSums sums{0, std::vector<double>(feature_count), std::vector<double>(feature_count)};
    std::vector<double> distances;
    for (Index row = block.begin; row < block.end; ++row) {
      context.poll();
      distances.assign(row_count, 0);
      for (Index i = 0; i < feature_count; ++i) {
        const double row_value = axes[i][row];
        for (Index other_row = 0; other_row < row_count; ++other_row)
          distances[other_row] += compute_difference(row_value, axes[i][other_row]);
      }
      for (const Block members : classes)
        add_neighbours(sums, axes, row, members, distances, neighbour_count);
    }
    context.advance_progress(static_cast<double>(block.end - block.begin) /
                             static_cast<double>(row_count));
    return sums;
  });
}

}  // namespace

std::vector<double> compute_relief_weights(const Features& features, const Array<double>& target,
                                           bool is_classification,
                                           const FeatureRankingOptions& options,
                                           const Context& context) {
  std::vector<Axis> axes;
  for (const Feature& feature : features) axes.push_back(make_axis(feature, context));
  axes.push_back(scale_to_unit_range({target.begin(), target.end()}));

  std::vector<std::vector<Index>> members(is_classification ? 2 : 1);
  for (const Index row : make_interruptible_range(target.size())) {
    members[is_classification && target[row] != 0 ? 1 : 0].push_back(row);
  }
  const Index max_class_size = target.size() <= options.max_examples
                                   ? target.size()
                                   : options.max_examples / std::ssize(members);
  std::vector<Axis> sampled(axes.size());
  Blocks classes;
  for (const std::vector<Index>& rows : members) {
    const Index begin = std::ssize(sampled.back());
    for (const Index row : sample_rows(rows, max_class_size, axes, options.seed)) {
      for (Index i = 0; i < std::ssize(axes); ++i) sampled[i].push_back(axes[i][row]);
    }
    classes.push_back({begin, std::ssize(sampled.back())});
  }

  const Index neighbour_count =
      options.neighbours.value_or(compute_default_neighbour_count(sampled, classes));
  // With two classes, each row's misses have total weight 1 in `target_sum` and its hits have total
  // weight 1 in `same_target_weight`, so the RReliefF formula reduces to ReliefF.
  const DifferenceSums sums = sum_neighbour_differences(sampled, classes, neighbour_count, context);
  const auto row_count = static_cast<double>(sampled.back().size());
  const double same_target_weight = is_classification ? row_count : row_count - sums.target_sum;
  const auto divide_or_zero = [](double sum, double weight) {
    return weight > 0 ? sum / weight : 0;
  };
  std::vector<double> weights(features.size());
  for (Index i = 0; i < std::ssize(weights); ++i) {
    weights[i] = divide_or_zero(sums.product_sums[i], sums.target_sum) -
                 divide_or_zero(sums.feature_sums[i] - sums.product_sums[i], same_target_weight);
  }
  return weights;
}

}  // namespace adsegment::capping
