#include "audience/history.hpp"

#include <algorithm>
#include <limits>

#include "adsegment/common/error.hpp"
#include "audience/recode.hpp"
#include "audience/row_groups.hpp"

namespace adsegment::audience {
namespace {

constexpr const char* kSeenName = "ad";
constexpr const char* kClickedName = "clicked";

float compute_age(double time, double end_time) {
  return static_cast<float>(std::min<double>(end_time - time, std::numeric_limits<float>::max()));
}

// Appends `prefix` followed by each of `ids` to `names`, and returns the index of the first.
Code append_token_names(Strings& names, const std::string& prefix, const Dictionary& ids) {
  const auto first_index = static_cast<Code>(names.size());
  for (const Index code : make_interruptible_range(ids.size())) {
    names.push_back(prefix + "=" + ids.format_id(code));
  }
  return first_index;
}

}  // namespace

TokenColumns read_token_columns(const TableReader& reader, const Strings& names,
                                const Context& context) {
  if (names.empty()) return {};
  const std::vector<TableReader::LazyField> fields = reader.get_extra_fields();
  Strings available_names;
  for (const auto& [name, read_field] : fields) available_names.push_back(name);
  TokenColumns columns;
  Mask is_selected(fields.size());
  for (const std::string& name : names) {
    const std::optional<Index> index = find_column_index(available_names, name);
    if (!index) {
      throw InputError("`token_columns` names " + quote_text(name) +
                       ", which is not a column of events, or already has a role. " +
                       (fields.empty() ? "Add the column, or omit `token_columns`."
                                       : "Use " + format_quoted_list(available_names, "or") + "."));
    }
    if (std::exchange(is_selected[*index], 1) != 0) {
      throw InputError("`token_columns` names " + quote_text(name) + " twice. Name it once.");
    }
    const Field field = fields[*index].second();
    if (field.column.type == "other") {
      field.throw_column_error("its type cannot be read. Convert it to text or whole numbers.");
    }
    columns.emplace_back(name, read_ids(field, context));
  }
  return columns;
}

History aggregate_history(const EventRows& rows, const Times& times, double end_time,
                          const Context& context) {
  const auto is_history = [&](Index row) { return times.values[row] < end_time; };
  const auto get_ad = [&](Index row) { return rows.ads.codes[row]; };
  const auto sum_rows = [&](std::span<const Code> group, Index /*user*/) {
    const RowTotals totals = sum_event_rows(rows, group);
    double last_time = -HUGE_VAL;
    double last_click_time = -HUGE_VAL;
    for (const Code row : group) {
      last_time = std::max(last_time, times.values[row]);
      if (rows.clicks[row] > 0) last_click_time = std::max(last_click_time, times.values[row]);
    }
    return PastExposure{get_ad(group.front()),
                        totals.impressions,
                        totals.clicks,
                        static_cast<std::int32_t>(group.size()),
                        static_cast<float>(totals.cost),
                        compute_age(last_time, end_time),
                        totals.clicks > 0 ? compute_age(last_click_time, end_time) : 0};
  };
  History history{{rows.ads.dictionary,
                   reduce_row_groups<PastExposure>(rows, is_history, get_ad, sum_rows, context)},
                  end_time,
                  times.are_timestamps};
  drop_unused_ids(history.exposures.ids, history.exposures.by_user, &PastExposure::ad, context);
  return history;
}

Corpus build_history_tokens(const EventRows& rows, const TokenColumns& columns, const Times& times,
                            double end_time, const Context& context) {
  Strings names;
  const Code first_seen = append_token_names(names, kSeenName, rows.ads.dictionary);
  const Code first_clicked = append_token_names(names, kClickedName, rows.ads.dictionary);
  std::vector<Code> first_values;
  for (const auto& [name, values] : columns) {
    first_values.push_back(append_token_names(names, name, values.dictionary));
  }
  Ids tokens = read_ids({Column(names), "events", {}}, context);
  tokens.dictionary.type = "text";

  const auto emit_tokens = [&](Index row, const auto& emit) {
    const Code user = rows.users.codes[row];
    if (user < 0 || (!times.values.empty() && times.values[row] >= end_time)) return;
    const Code ad = rows.ads.codes[row];
    const auto impressions = static_cast<float>(rows.get_impressions(row));
    emit(user, {tokens.codes[first_seen + ad], impressions});
    if (rows.clicks[row] > 0) {
      emit(user, {tokens.codes[first_clicked + ad], static_cast<float>(rows.clicks[row])});
    }
    for (Index i = 0; i < std::ssize(columns); ++i) {
      const Code value = columns[i].second.codes[row];
      if (value >= 0) emit(user, {tokens.codes[first_values[i] + value], impressions});
    }
  };
  Corpus corpus;
  corpus.users = rows.users.dictionary;
  corpus.vocabulary.tokens = tokens.dictionary;
  corpus.documents =
      merge_duplicate_tokens(group_items<TokenCount>(context, std::ssize(rows.users.codes),
                                                     corpus.users.size(), emit_tokens),
                             context);
  drop_unused_tokens(corpus, context);
  return corpus;
}

Corpus drop_history_tokens(Corpus corpus, const Context& context) {
  Strings names = corpus.vocabulary.sources.token_columns;
  names.insert(names.end(), {kSeenName, kClickedName});
  Mask is_kept(corpus.vocabulary.tokens.size());
  for (const Index token : make_interruptible_range(std::ssize(is_kept))) {
    const std::string text = corpus.vocabulary.tokens.format_id(token);
    const auto is_prefix = [&](const std::string& name) { return text.starts_with(name + "="); };
    is_kept[token] = std::ranges::any_of(names, is_prefix) ? 0 : 1;
  }
  const auto append_tokens = [&](Index user, std::vector<TokenCount>& output, int /*worker*/) {
    std::ranges::copy_if(corpus.documents[user], std::back_inserter(output),
                         [&](TokenCount entry) { return is_kept[entry.token] != 0; });
  };
  corpus.documents =
      build_ragged_array<TokenCount>(context, corpus.documents.make_blocks(), append_tokens);
  return corpus;
}

}  // namespace adsegment::audience
