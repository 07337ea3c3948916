#include "capping/replay/aggregated_curve.hpp"

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "capping/replay/curve.hpp"
#include "capping/replay/result_table.hpp"

namespace adsegment::capping {
namespace {

// Reads `field` as integers of at least `min_value`. Aggregated counts may exceed the per-row limit
// kMaxCount.
Array<double> read_aggregated_counts(const Field& field, double min_value, const Context& context) {
  const Array<double> sums = read_numbers(field, context);
  validate_rows(
      field, context, [&](Index row) { return !is_integer(sums[row]) || sums[row] < min_value; },
      [&](Index row) {
        return (is_missing(sums[row]) ? "the value is missing"
                                      : "it is " + format_number(sums[row])) +
               ". Give a whole number of " + format_number(min_value) + " or more.";
      });
  return sums;
}

Array<double> read_bounded_counts(const Field& field, const Array<double>& impressions,
                                  const Context& context) {
  const Array<double> counts = read_aggregated_counts(field, 0, context);
  validate_rows(
      field, context, [&](Index row) { return counts[row] > impressions[row]; },
      [](Index /*row*/) { return "it is more than the impressions. Correct or remove the row."; });
  return counts;
}

// Returns each row's amount: the value in `column` if present, otherwise `counts` times the price
// in `list` divided by `unit`.
Array<double> read_total_amounts(const TableReader& reader, const std::string& column,
                                 const PriceList& list, const Array<double>& counts, double unit,
                                 const Context& context) {
  if (const auto amount_field = reader.read_optional_field(column)) {
    if (list.is_specified()) report_unused_prices(list, column, context);
    return read_amounts(*amount_field, context);
  }
  if (!list.is_specified()) throw_missing_price(list, column);
  const Ids campaigns =
      read_complete_ids(list.is_by_campaign() ? reader.read_required_field("campaign")
                                              : Field{std::vector<Code>(counts.size()), "", {}},
                        context);
  const std::vector<double> prices = list.get_prices(campaigns.dictionary, context);
  std::vector<double> amounts(counts.size());
  for (Index row = 0; row < counts.size(); ++row) {
    amounts[row] = counts[row] * prices[campaigns.codes[row]] / unit;
  }
  return amounts;
}

// Returns the row count of the curves. One input row can expand to thousands of curve rows.
Index count_curve_rows(const Array<double>& exposures, const Grouping& groups) {
  std::vector<Index> max_caps(groups.size());
  for (const Index row : make_interruptible_range(exposures.size())) {
    Index& cap = max_caps[groups.group_ids[row]];
    cap = std::clamp(static_cast<Index>(exposures[row]), cap, kMaxCurveCap);
  }
  return std::accumulate(max_caps.begin(), max_caps.end(), groups.size());
}

}  // namespace

Table compute_aggregated_curve(const Frame& counts, const ColumnMap& columns, const Strings& by,
                               const PriceLists& lists, const Context& context) {
  const TableReader reader(
      "counts", counts,
      {"exposure", "impressions", "views", "clicks", "cost", "revenue", "campaign"}, columns);
  TableReader::validate_column_map(columns, {&reader});
  if (!reader.has_column("exposure")) {
    throw InputError(
        "`log` is a table with no column \"exposure\". Pass single impressions through "
        "as_impression_log first, or give counts with the columns \"exposure\", \"impressions\" "
        "and \"clicks\".");
  }
  const Array<double> exposures =
      read_aggregated_counts(reader.read_required_field("exposure"), 1, context);
  if (exposures.empty()) throw InputError("counts has no rows. Give one for each exposure number.");
  const Array<double> impressions =
      read_aggregated_counts(reader.read_required_field("impressions"), 0, context);
  const Array<double> clicks =
      read_bounded_counts(reader.read_required_field("clicks"), impressions, context);
  const Array<double> views =
      reader.has_column("views")
          ? read_bounded_counts(reader.read_required_field("views"), impressions, context)
          : impressions;
  const auto costs =
      read_total_amounts(reader, "cost", lists.cpm, impressions, kImpressionsPerCpm, context);
  const auto revenues =
      read_total_amounts(reader, "revenue", lists.click_value, clicks, 1, context);

  Features features;
  for (const std::string& name : by) {
    features.push_back(read_feature(name, reader.read_required_field(name), context));
  }
  const LabeledGroups labeled = make_labeled_groups(features, exposures.size(), context);
  require_curve_memory(count_curve_rows(exposures, labeled.groups));
  std::vector<ReplaySum> sums(labeled.groups.size());
  for (const Index row : make_interruptible_range(exposures.size())) {
    ReplaySum& sum = sums[labeled.groups.group_ids[row]];
    const Index index = get_increment_index(static_cast<Index>(exposures[row]));
    if (index >= std::ssize(sum.increments)) sum.increments.resize(index + 1);
    const Totals totals{impressions[row], views[row],  costs[row],    costs[row],
                        clicks[row],      clicks[row], revenues[row], revenues[row]};
    sum.increments[index].totals += totals;
    sum.logged.totals += totals;
  }
  const Curves curves = finalize_curves(sums, ReplayOptions(), Breakdown());
  Table table = Table().add_column("cap", curves.caps);
  add_total_columns(table, curves.rows, false);
  add_gain_column(table, curves.rows);
  return prepend_features(curves.expand_labels(labeled.labels), table);
}

}  // namespace adsegment::capping
