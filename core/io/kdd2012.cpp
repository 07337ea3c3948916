#include "io/kdd2012.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "adsegment/common/interrupt.hpp"
#include "audience/row_filter.hpp"
#include "common/path.hpp"
#include "common/ragged_builders.hpp"
#include "io/csv_file.hpp"
#include "io/paths.hpp"

namespace adsegment::io {
namespace {

// Returns the path of the file `name` or `name`.gz in `directory`.
std::string find_data_file(const std::string& directory, const std::string& name,
                           const Database& database) {
  for (const char* suffix : {"", ".gz"}) {
    const auto path = to_path(expand_home(directory)) / (name + suffix);
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored)) return to_utf8(path);
  }
  database.throw_input_error(
      "there is no " + name + " in " + quote_text(directory) +
      ". Give the directory that contains the files of KDD Cup 2012, Track 2.");
}

struct QueryTable {
  Dictionary ids;
  Dictionary tokens;
  // Maps each code of `ids` to its row in `tokens_by_row`.
  Buffer<Code> row_by_id;
  RaggedArray<Code> tokens_by_row;
};

QueryTable read_queries(const std::string& path, const Database& database) {
  const Context& context = database.get_context();
  const CsvFile file(path, '\t', {"query", "tokens"}, database);
  const std::string table = make_unique_table_name();
  file.execute_scan("CREATE TEMP TABLE " + table + " AS SELECT c0 AS query, " +
                    "TRY_CAST(string_split(c1, '|') AS INTEGER[]) AS tokens FROM " +
                    file.build_scan_sql({"INTEGER", "VARCHAR"}));
  const auto query_field = [&](const std::string& sql) {
    return Field{database.query_column("SELECT " + sql + " FROM " + table), quote_text(path), {}};
  };

  const Array<std::int32_t> lengths =
      read_counts(query_field("coalesce(len(tokens), 0)::INTEGER"), context);
  Buffer<Index> starts(lengths.size() + 1, 0);
  std::inclusive_scan(lengths.begin(), lengths.end(), starts.begin() + 1, std::plus<>(), Index{0});
  Field token_field = query_field("unnest(tokens)");
  token_field.describe_row = [&](Index token) {
    return "row " +
           std::to_string(std::upper_bound(starts.begin(), starts.end(), token) - starts.begin());
  };
  Ids tokens = read_ids(token_field, context);
  validate_rows(
      token_field, context, [&](Index token) { return tokens.codes[token] < 0; },
      [](Index /*token*/) {
        return "a token is not a whole number. Give numbers joined by \"|\".";
      });

  const Field id_field = query_field("query");
  const Ids ids = read_complete_ids(id_field, context);
  Buffer<Code> row_by_id(ids.dictionary.size(), kNoCode);
  for (Code row = 0; row < std::ssize(ids.codes); ++row) {
    if (std::exchange(row_by_id[ids.codes[row]], row) == kNoCode) continue;
    id_field.throw_row_error(row, "the query is listed twice. Remove one of its rows.");
  }
  database.execute("DROP TABLE " + table);
  return {ids.dictionary,
          tokens.dictionary,
          std::move(row_by_id),
          {std::move(starts), std::move(tokens.codes)}};
}

struct TrainingLog {
  audience::EventRows events;
  Ids queries;
};

TrainingLog read_training_log(const std::string& path, audience::Removals& removed,
                              const Database& database) {
  const CsvFile file(path, '\t',
                     {"click", "impression", "url", "ad", "advertiser", "depth", "position",
                      "query", "keyword", "title", "description", "user"},
                     database);
  Strings types(file.get_column_names().size(), "VARCHAR");
  for (const int column_index : {0, 1, 3, 7, 11}) types[column_index] = "INTEGER";
  std::vector<Column> columns =
      file.execute_scan("SELECT c11, c3, c0, c1, c7 FROM " + file.build_scan_sql(types));
  const Frame frame{{"user", "ad", "clicks", "impressions"},
                    [&](Index column_index) { return columns[column_index]; }};
  Dictionary unknown_users;
  unknown_users.numbers = std::vector<std::int64_t>{0};
  const Context& context = database.get_context();
  Ids queries =
      read_complete_ids({std::move(columns[4]), quote_text(path) + ", query", {}}, context);
  return {audience::read_event_rows(TableReader(quote_text(path), frame, frame.names),
                                    unknown_users, removed, context),
          std::move(queries)};
}

// Returns, for each user, the row in `queries` of each distinct query and its search count.
RaggedArray<audience::TokenCount> count_searches(const Ids& users, const Ids& query_ids,
                                                 const QueryTable& queries,
                                                 audience::Removals& removed,
                                                 const Context& context) {
  std::vector<Code> row_by_query = queries.ids.find_codes(query_ids.dictionary);
  for (Code& row : make_interruptible_range(row_by_query)) {
    if (row >= 0) row = queries.row_by_id[row];
    if (row >= 0 && queries.tokens_by_row[row].empty()) row = kNoCode;
  }
  Ids filtered_users = users;
  audience::RowFilter(filtered_users, removed, &audience::Removal::behaviour_row_count, context)
      .drop_rows("no_token", [&](Index row) { return row_by_query[query_ids.codes[row]] < 0; });
  const auto emit_search = [&](Index row, const auto& emit) {
    if (filtered_users.codes[row] >= 0)
      emit(filtered_users.codes[row], {row_by_query[query_ids.codes[row]], 1});
  };
  return audience::merge_duplicate_tokens(
      group_items<audience::TokenCount>(context, std::ssize(users.codes), users.dictionary.size(),
                                        emit_search),
      context);
}

Array<audience::Audience::Activity> compute_activity(
    const RaggedArray<audience::TokenCount>& searches, const Context& context) {
  Buffer<audience::Audience::Activity> activity(searches.size());
  for_each_index(context, searches.make_blocks(), [&](Index user) {
    activity[user] = {0, static_cast<std::int32_t>(std::ssize(searches[user]))};
    for (const audience::TokenCount search : searches[user]) {
      activity[user].behaviour_row_count += static_cast<std::int32_t>(search.count);
    }
  });
  return activity;
}

RaggedArray<audience::TokenCount> expand_queries_to_tokens(
    const RaggedArray<audience::TokenCount>& searches, const QueryTable& queries,
    const Context& context) {
  const auto append_tokens = [&](Index user, std::vector<audience::TokenCount>& out,
                                 int /*worker*/) {
    const Index first = std::ssize(out);
    for (const audience::TokenCount search : searches[user]) {
      for (const Code token : queries.tokens_by_row[search.token])
        out.push_back({token, search.count});
    }
    audience::merge_duplicate_tokens(out, out.begin() + first);
  };
  return build_ragged_array<audience::TokenCount>(context, searches.make_blocks(), append_tokens);
}

}  // namespace

// Expanding every row to tokens would need several times the memory of the log. Repeated queries
// are therefore counted per user before token lookup, and each large array is freed after its last
// use.
audience::Audience read_kdd2012(const std::string& directory, const Context& context) {
  const Database database(context, "folder");
  const std::string log_path = find_data_file(directory, "training.txt", database);
  QueryTable queries =
      read_queries(find_data_file(directory, "queryid_tokensid.txt", database), database);
  context.advance_progress(0.1);

  audience::Audience audience;
  audience.query_unit = "queries";
  TrainingLog log = read_training_log(log_path, audience.removals, database);
  release_freed_memory();
  context.advance_progress(0.5);
  RaggedArray<audience::TokenCount> searches =
      count_searches(log.events.users, log.queries, queries, audience.removals, context);
  log.queries = {};
  audience.activity = compute_activity(searches, context);
  audience.events = audience::aggregate_events(log.events, context);
  log = {};
  context.advance_progress(0.25);

  audience::Corpus& corpus = audience.corpus;
  corpus.users = audience.events.users;
  corpus.vocabulary.tokens = queries.tokens;
  corpus.documents = expand_queries_to_tokens(std::exchange(searches, {}), queries, context);
  queries = {};
  audience::drop_unused_tokens(corpus, context);
  audience::drop_inactive_users(audience, context);
  context.advance_progress(0.15);
  return audience;
}

}  // namespace adsegment::io
