#include "lda/segment_names.hpp"

#include <map>

#include "common/sequence.hpp"
#include "table/ids.hpp"

namespace adsegment::lda {
namespace {

// Returns the segment number of each row of `field`.
std::vector<Index> find_segments(const LdaModel& model, const Field& field,
                                 const Context& context) {
  const Index k = model.topics.size();
  std::map<std::string, Index> segment_by_key;
  for (Index segment = 1; segment <= k; ++segment)
    segment_by_key[get_segment_name(model, segment)] = segment;
  for (Index segment = 1; segment <= k; ++segment)
    segment_by_key[std::to_string(segment)] = segment;
  const Ids ids = read_complete_ids(field, context);
  std::vector<Index> segments;
  Mask is_listed(k + 1);
  for (Index row = 0; row < field.size(); ++row) {
    const std::string key = ids.dictionary.format_id(ids.codes[row]);
    const auto entry = segment_by_key.find(key);
    if (entry == segment_by_key.end()) {
      field.throw_row_error(row, "the model has no segment " + quote_text(key) +
                                     ". Give a number from 1 to " + format_integer(k) +
                                     ", or a segment's current name.");
    }
    if (std::exchange(is_listed[entry->second], 1) != 0) {
      field.throw_row_error(row, "segment " + quote_text(key) + " is named twice. Name it once.");
    }
    segments.push_back(entry->second);
  }
  return segments;
}

}  // namespace

LdaModel rename_segments(LdaModel model, const std::optional<Field>& segments, const Field& names,
                         const Context& context) {
  const Index k = model.topics.size();
  if (!names.column.is_text())
    names.throw_column_error("the names are not text. Give them as text.");
  validate_text(names, context);
  if (segments && segments->size() != names.size()) {
    names.throw_column_error("there are " + format_count(names.size(), "name") + " for the " +
                             format_count(segments->size(), "value") +
                             " of `segments`. Give one for each.");
  }
  if (!segments && names.size() != k) {
    names.throw_column_error("there are " + format_count(names.size(), "name") + " for " +
                             format_count(k, "segment") +
                             ". Give one for each, or say in `segments` which to rename.");
  }
  const std::vector<Index> numbers =
      segments ? find_segments(model, *segments, context) : make_sequence<Index>(k, 1);
  model.segment_names.resize(k);
  for (Index row = 0; row < names.size(); ++row) {
    const std::string_view name = names.column.get_text(row);
    if (name.empty()) names.throw_row_error(row, "the name is missing. Fill it in.");
    model.segment_names[numbers[row] - 1] = name;
  }
  std::map<std::string, Index> segment_by_name;
  for (Index segment = 0; segment <= k; ++segment) {
    const auto [entry, is_new] =
        segment_by_name.try_emplace(get_segment_name(model, segment), segment);
    if (is_new) continue;
    names.throw_column_error("segments " + format_integer(entry->second) + " and " +
                             format_integer(segment) + " would both be named " +
                             quote_text(entry->first) + ". Give each its own name.");
  }
  return model;
}

std::string get_segment_name(const LdaModel& model, Index segment) {
  const bool is_named =
      segment > 0 && !model.segment_names.empty() && !model.segment_names[segment - 1].empty();
  return is_named ? model.segment_names[segment - 1] : "Segment " + std::to_string(segment);
}

Table add_segment_names(Table table, const LdaModel& model) {
  if (model.segment_names.empty()) return table;
  Strings names;
  for (Index segment = 0; segment <= model.topics.size(); ++segment) {
    names.push_back(get_segment_name(model, segment));
  }
  Table result;
  for (const auto& [column_name, column] : table.get_columns()) {
    result.add_column(column_name, column);
    if (column_name != "segment") continue;
    Column name_column(names);
    name_column.codes = std::get<Array<std::int32_t>>(column.values);
    result.add_column("name", std::move(name_column));
  }
  return result;
}

}  // namespace adsegment::lda
