#include <algorithm>

#include "adsegment/common/error.hpp"
#include "adsegment/common/interrupt.hpp"
#include "capping/log/history.hpp"
#include "capping/log/impression_rows.hpp"
#include "capping/log/sort_rows.hpp"
#include "capping/log/take_rows.hpp"

namespace adsegment::capping {
namespace {

// Returns the value of `field` at each pair's first impression. Ties in time resolve to the minimum
// value, so the result does not depend on row order.
Feature read_first_impression_feature(const std::string& name, const Field& field,
                                      const RaggedArray<Index>& first_rows,
                                      const Context& context) {
  Feature candidates = read_feature(name, take_rows(field, first_rows.items), context);
  if (candidates.size() == first_rows.size()) return candidates;
  const auto get_sort_key = [&](Index i) {
    const double value = candidates.codes.empty() ? candidates.numbers[i] : candidates.codes[i];
    const bool is_missing_value = candidates.codes.empty() ? is_missing(value) : value < 0;
    return std::pair(is_missing_value, is_missing_value ? 0 : value);
  };
  Buffer<Index> min_rows(first_rows.size());
  for (const Index pair : make_interruptible_range(first_rows.size())) {
    min_rows[pair] = first_rows.offsets[pair];
    for (Index i = min_rows[pair] + 1; i < first_rows.offsets[pair + 1]; ++i) {
      if (get_sort_key(i) < get_sort_key(min_rows[pair])) min_rows[pair] = i;
    }
  }
  return candidates.take_rows(min_rows);
}

void validate_requested_features(const Strings& requested,
                                 const std::vector<TableReader::LazyField>& extra_columns) {
  Strings names;
  for (const auto& [name, fetch_field] : extra_columns) names.push_back(name);
  for (const std::string& name : requested) {
    if (is_outcome(name)) throw_outcome_as_feature(name);
    const Strings built_in_features{"campaign", "clicked_before", "clicked_campaign_before"};
    if (contains(names, name) || contains(built_in_features, name)) continue;
    throw InputError("`features` names " + quote_text(name) +
                     ", which is not among the other columns" +
                     (names.empty() ? "." : ": " + format_quoted_list(names) + "."));
  }
}

ClickMatch match_clicks(const Column& column, const Buffer<std::uint8_t>& outcomes) {
  ClickMatch match;
  for (const Index row : make_interruptible_range(column.size())) {
    const bool is_set =
        column.is_text() ? !column.get_text(row).empty() : column.get_number(row) > 0;
    if (is_set != (outcomes[row] == kClicked)) return {1};
    ++(is_set ? match.clicked_row_count : match.unclicked_row_count);
  }
  return match;
}

void add_input_features(SortedLog& sorted, const ImpressionRows& rows, const LogOptions& options,
                        const Context& context) {
  const std::optional<Strings>& requested = options.features;
  const std::optional<Strings>& click_copies = options.copies_of_clicked;
  Features& features = sorted.log.features;
  for (const auto& [name, fetch_field] : rows.extra_columns) {
    if (requested && !contains(*requested, name)) continue;
    if (is_outcome(name) || name == "user" || name == "campaign") continue;
    const Field field = fetch_field();
    if (field.column.type == "other") {
      if (requested)
        field.throw_column_error("its type cannot be read. Convert it to numbers or text.");
      continue;
    }
    const ClickMatch match = match_clicks(field.column, rows.outcomes);
    sorted.log.click_matches[name] = match;
    if (click_copies ? contains(*click_copies, name) : match.is_copy()) {
      sorted.log.copies_of_clicked.push_back(name);
      continue;
    }
    // An input column replaces a derived feature of the same name.
    const auto has_same_name = [&column_name = name](const Feature& feature) {
      return feature.name == column_name;
    };
    std::erase_if(features, has_same_name);
    features.push_back(read_first_impression_feature(name, field, sorted.first_rows, context));
  }
}

void drop_unused_campaigns(ImpressionLog& log, const Context& context) {
  Mask used(log.campaigns.size());
  for (const Code campaign : log.pairs.items) used[campaign] = 1;
  if (std::find(used.begin(), used.end(), 0) == used.end()) return;
  const Dictionary used_campaigns = filter_dictionary(log.campaigns, used);
  log.pairs.items = recode_feature(used_campaigns, log.get_feature("campaign"), context);
  log.campaigns = used_campaigns;
}

void set_time_range(ImpressionLog& log) {
  if (log.times.empty()) return;
  log.first_time = log.last_time = log.times[0];
  for (const Index pair : make_interruptible_range(log.get_pair_count())) {
    log.first_time = std::min(log.first_time, log.times[log.get_row_range(pair).begin]);
    log.last_time = std::max(log.last_time, log.times[log.get_row_range(pair).end - 1]);
  }
}

}  // namespace

ImpressionLog build_log(ImpressionRows rows, const LogOptions& options,
                        std::vector<const TableReader*> readers, const Context& context) {
  std::optional<TableReader> history;
  if (options.history) {
    readers.push_back(&history.emplace(make_history_reader(*options.history, options.columns)));
  }
  TableReader::validate_column_map(options.columns, readers);
  if (options.features) validate_requested_features(*options.features, rows.extra_columns);
  SortedLog sorted = sort_rows(rows, context.make_subcontext(0.9));
  ImpressionLog& log = sorted.log;
  log.input_row_count = std::ssize(rows.outcomes);
  log.removed = rows.removed;
  drop_unused_campaigns(log, context);
  set_time_range(log);
  log.count_outcomes(context);
  log.features = compute_history_features(log, history, context);
  add_input_features(sorted, rows, options, context);
  return log;
}

}  // namespace adsegment::capping
