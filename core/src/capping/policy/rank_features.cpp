#include "capping/policy/rank_features.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "capping/log/take_rows.hpp"
#include "common/sequence.hpp"
#include "table/reader.hpp"

namespace adsegment::capping {
namespace {

Features read_features(const TableReader& reader, const std::optional<Strings>& requested,
                       const Context& context) {
  Strings names = requested.value_or(Strings());
  if (!requested) {
    for (const auto& [name, fetch_field] : reader.get_extra_fields()) names.push_back(name);
  }
  if (names.empty()) throw InputError("examples has no feature to rank. Add a column for one.");
  Features features;
  for (const std::string& name : names) {
    if (is_outcome(name)) throw_outcome_as_feature(name);
    Feature& feature =
        features.emplace_back(read_feature(name, reader.read_required_field(name), context));
    if (name == "campaign") feature = to_categorical(feature, context);
    feature.is_categorical = feature.is_categorical || name == "campaign";
  }
  return features;
}

std::vector<Index> find_clicked_rows(const Field& clicked, const Context& context) {
  const Array<double> flags = read_amounts(clicked, context);
  std::vector<Index> rows;
  for (Index row = 0; row < flags.size(); ++row) {
    if (flags[row] != 0 && flags[row] != 1)
      clicked.throw_row_error(row, "give true or false, or 1 or 0.");
    if (flags[row] == 1) rows.push_back(row);
  }
  if (rows.size() < 2)
    clicked.throw_column_error("it has fewer than two clicks to learn from. Use a longer log.");
  return rows;
}

}  // namespace

Table rank_features(const Frame& examples, const FeatureRankingOptions& options,
                    const Context& context) {
  const TableReader reader("examples", examples, {"user", "clicked", "viewed", "views"});
  const Field clicked = reader.read_required_field("clicked");
  const Array<Index> click_rows = find_clicked_rows(clicked, context);
  Features columns = read_features(reader, options.features, context);
  Array<double> outcome;
  if (options.target == RankingTarget::kViews) {
    outcome = take_rows(read_amounts(reader.read_required_field("views"), context), click_rows);
    for (Feature& column : columns) column = column.take_rows(click_rows);
  } else {
    if (click_rows.size() == clicked.size())
      clicked.throw_column_error("every row clicked. Add pairs that did not.");
    outcome = read_amounts(clicked, context);
  }
  const auto weights = compute_relief_weights(
      columns, outcome, options.target == RankingTarget::kClicked, options, context);
  const auto order = argsort_descending<Index>(weights);
  return Table()
      .add_column("feature", order, [&](Index i) { return columns[i].name; })
      .add_column("relief", order, [&](Index i) { return weights[i]; });
}

}  // namespace adsegment::capping
