#include "capping/policy/stage.hpp"

#include <algorithm>
#include <cmath>

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "capping/log/take_rows.hpp"
#include "common/sequence.hpp"

namespace adsegment::capping {
namespace {

constexpr Index kMaxIndicators = 64;
constexpr Index kRowsPerPrediction = 20'000;

std::vector<Code> find_frequent_levels(const Encoding& encoding, const Array<Code>& levels) {
  std::vector<Index> counts(encoding.size());
  for (const Code level : levels) ++counts[level];
  std::vector<Code> frequent_levels;
  for (Code level = encoding.is_numeric() ? encoding.get_missing_level() : 0;
       level < encoding.size(); ++level) {
    if (counts[level] > 0) frequent_levels.push_back(level);
  }
  std::stable_sort(frequent_levels.begin(), frequent_levels.end(),
                   [&](Code a, Code b) { return counts[a] > counts[b]; });
  frequent_levels.resize(std::min(std::ssize(frequent_levels), kMaxIndicators));
  std::sort(frequent_levels.begin(), frequent_levels.end());
  return frequent_levels;
}

Column to_categorical_column(const Encoding& encoding, const Array<Code>& levels) {
  Column column(make_sequence<std::int32_t>(encoding.size()));
  column.codes = levels;
  column.is_categorical = true;
  return column;
}

// Returns the centre of bin `level`, scaled to [0, 1]. A missing value is imputed with the median
// bin.
double get_scaled_bin_center(const Encoding& encoding, Code level) {
  const Array<double>& bin_centers = encoding.bin_centers;
  const double range = bin_centers[bin_centers.size() - 1] - bin_centers[0];
  const double center = bin_centers[level < bin_centers.size() ? level : bin_centers.size() / 2];
  return range > 0 ? (center - bin_centers[0]) / range : 0;
}

void append_validated_predictions(std::vector<double>& predictions, const Column& predicted,
                                  Index row_count, const std::string& role) {
  bool is_valid = predicted.size() == row_count;
  for (Index row = 0; is_valid && row < row_count; ++row) {
    is_valid = std::isfinite(predictions.emplace_back(predicted.get_number(row)));
  }
  if (!is_valid) {
    throw InputError("The " + role + " must predict one finite number for each of its " +
                     format_count(row_count, "row") + ". Check its predict function.");
  }
}

}  // namespace

Stage make_stage(const std::string& role, const std::string& learner, const Strings& features,
                 const Encodings& encodings, const Factors& factors,
                 const std::vector<Index>& rows) {
  Stage stage{role, learner, {}, {}};
  std::vector<Index> encoding_indices;
  for (Index i = 0; i < std::ssize(encodings); ++i) {
    if (!contains(features, encodings[i].name)) continue;
    encoding_indices.push_back(i);
    stage.indicator_levels.emplace_back(
        find_frequent_levels(encodings[i], take_rows(factors[i].profile_levels, rows)));
  }
  stage.encoding_indices = std::move(encoding_indices);
  return stage;
}

Table build_design_matrix(const Stage& stage, const Encodings& encodings, const Factors& factors,
                          const std::vector<Index>& rows) {
  Table table;
  for (Index i = 0; i < stage.encoding_indices.size(); ++i) {
    const Encoding& encoding = encodings[stage.encoding_indices[i]];
    const Array<Code> levels = take_rows(factors[stage.encoding_indices[i]].profile_levels, rows);
    if (stage.learner == "naive_bayes") {
      table.add_column(encoding.name, to_categorical_column(encoding, levels));
      continue;
    }
    if (encoding.is_numeric()) {
      table.add_column(encoding.name, levels,
                       [&](Code level) { return get_scaled_bin_center(encoding, level); });
    }
    for (const Code indicator_level : stage.indicator_levels[i]) {
      const bool is_known = indicator_level < encoding.get_missing_level();
      table.add_column(
          encoding.name + "=" + (is_known ? encoding.categories.format_id(indicator_level) : ""),
          levels, [indicator_level](Code level) { return level == indicator_level ? 1.0 : 0.0; });
    }
  }
  return table;
}

std::vector<double> predict_stage(const Stage& stage, const Encodings& encodings,
                                  const Factors& factors, const std::vector<Index>& rows,
                                  const Context& context) {
  // Rows with identical levels are predicted once.
  CodeColumns levels;
  for (const Index i : stage.encoding_indices) {
    levels.push_back(take_rows(factors[i].profile_levels, rows));
  }
  const Grouping grouping = group_rows(levels, std::ssize(rows), context);
  std::vector<double> group_predictions;
  for (const Block block : make_even_blocks(grouping.size(), kRowsPerPrediction)) {
    std::vector<Index> batch_rows;
    for (Index i = block.begin; i < block.end; ++i)
      batch_rows.push_back(rows[grouping.representative_rows[i]]);
    const Column predicted = context.get_learners().predict(
        stage.role, build_design_matrix(stage, encodings, factors, batch_rows));
    append_validated_predictions(group_predictions, predicted, std::ssize(batch_rows), stage.role);
    context.poll();
  }
  std::vector<double> predictions;
  predictions.reserve(rows.size());
  for (const Code group : make_interruptible_range(grouping.group_ids))
    predictions.push_back(group_predictions[group]);
  return predictions;
}

}  // namespace adsegment::capping
