#include "audience/behaviour.hpp"

#include <algorithm>
#include <limits>

#include "adsegment/common/error.hpp"
#include "audience/row_filter.hpp"
#include "audience/words.hpp"
#include "common/ragged_builders.hpp"

namespace adsegment::audience {
namespace {

void drop_empty_rows(BehaviourRows& rows, const Dictionary& unknown_users, Removals& removals,
                     const Context& context) {
  RowFilter(rows.users, removals, &Removal::behaviour_row_count, context)
      .drop_unknown_user_rows(unknown_users)
      .drop_rows("no_token", [&](Index row) {
        const Code content = rows.contents.codes[row];
        return content < 0 ||
               (rows.tokens_by_content && (*rows.tokens_by_content)[content].empty()) ||
               (rows.counts && (*rows.counts)[row] == 0);
      });
}

bool has_free_text(const TableReader& reader) {
  if (reader.is_mapped("token")) return false;
  if (reader.is_mapped("text")) return true;
  return reader.has_column("text") && !reader.has_column("token");
}

// Returns the ids of a matrix's rows or columns: `names`, or 1 to `expected_count` if absent.
Ids read_dimension_ids(const std::optional<Column>& names, Index expected_count,
                       const std::string& location, const Context& context) {
  std::vector<std::int32_t> numbers(names ? 0 : expected_count);
  std::iota(numbers.begin(), numbers.end(), 1);
  Field field{names ? *names : Column(std::move(numbers)), location,
              [](Index i) { return "name " + std::to_string(i + 1); }};
  if (!names) field.column.type = "int32";
  if (field.size() != expected_count) {
    field.throw_column_error("there are " + format_count(field.size(), "name") + " for " +
                             format_integer(expected_count) + ". Give one for each.");
  }
  return read_ids(field, context);
}

}  // namespace

TableReader make_behaviour_reader(Frame frame, ColumnMap columns) {
  return {"behaviour",
          std::move(frame),
          {"user", "token", "text", "count", "time", "query"},
          std::move(columns)};
}

BehaviourRows read_behaviour_rows(const TableReader& reader, const Dictionary& unknown_users,
                                  const std::string& pattern, Removals& removals,
                                  const Context& context) {
  const bool is_free_text = has_free_text(reader);
  BehaviourRows rows;
  const Field users = reader.read_required_field("user");
  require_memory_for_rows(users, 2 * sizeof(Code) + sizeof(TokenCount));
  rows.users = read_ids(users, context);
  rows.contents = read_ids(reader.read_required_field(is_free_text ? "text" : "token"), context);
  if (const auto counts = reader.read_optional_field("count"))
    rows.counts = read_amounts(*counts, context);
  rows.vocabulary.tokens = rows.contents.dictionary;
  if (is_free_text) {
    rows.vocabulary.pattern = pattern.empty() ? get_default_word_pattern() : pattern;
    TokenizedTexts words = find_words(rows.contents.dictionary, rows.vocabulary.pattern, context);
    rows.vocabulary.tokens = words.dictionary;
    rows.tokens_by_content = std::move(words.by_text);
  }
  drop_empty_rows(rows, unknown_users, removals, context);
  return rows;
}

BehaviourRows read_behaviour_rows(const SparseMatrix& matrix, const std::string& name,
                                  const Dictionary& unknown_users, Removals& removals,
                                  const Context& context) {
  const Ids users =
      read_dimension_ids(matrix.row_names, matrix.row_count, name + ", row names", context);
  const Ids tokens = read_dimension_ids(matrix.column_names, matrix.column_count,
                                        name + ", column names", context);
  const auto starts = read_counts({matrix.offsets, name, {}}, context);
  const auto minor_indices = read_counts({matrix.indices, name, {}}, context);
  const Index minor_size = matrix.is_row_major ? matrix.column_count : matrix.row_count;
  if (starts.size() != (matrix.is_row_major ? matrix.row_count : matrix.column_count) + 1 ||
      starts[0] != 0 || starts[starts.size() - 1] != minor_indices.size() ||
      matrix.values.size() != minor_indices.size() ||
      !std::is_sorted(starts.begin(), starts.end()) ||
      std::any_of(minor_indices.begin(), minor_indices.end(),
                  [&](Index i) { return i >= minor_size; })) {
    throw InputError(name + " is not a valid sparse matrix. Build it again.");
  }
  Buffer<Code> major_indices(minor_indices.size());
  for (Code i = 0; i + 1 < starts.size(); ++i) {
    std::fill(major_indices.begin() + starts[i], major_indices.begin() + starts[i + 1], i);
  }
  const Code* row_indices = matrix.is_row_major ? major_indices.data() : minor_indices.data();
  const Code* column_indices = matrix.is_row_major ? minor_indices.data() : major_indices.data();
  const auto format_entry_location = [&](Index entry) {
    return "row " + std::to_string(row_indices[entry] + 1) + ", column " +
           std::to_string(column_indices[entry] + 1);
  };

  BehaviourRows rows{{users.dictionary, Buffer<Code>(minor_indices.size())},
                     {tokens.dictionary, Buffer<Code>(minor_indices.size())},
                     read_amounts({matrix.values, name, format_entry_location}, context),
                     {tokens.dictionary, "", matrix.column_names ? 0 : matrix.column_count},
                     {}};
  for_each_index(context, make_even_blocks(minor_indices.size()), [&](Index entry) {
    rows.users.codes[entry] = users.codes[row_indices[entry]];
    rows.contents.codes[entry] = tokens.codes[column_indices[entry]];
  });
  drop_empty_rows(rows, unknown_users, removals, context);
  return rows;
}

Corpus aggregate_behaviour(const BehaviourRows& rows, const Context& context) {
  const auto emit_tokens = [&](Index row, const auto& emit) {
    const Code user = rows.users.codes[row];
    if (user < 0) return;
    const float count = rows.counts ? std::max(static_cast<float>((*rows.counts)[row]),
                                               std::numeric_limits<float>::min())
                                    : 1;
    if (rows.tokens_by_content) {
      for (const Code token : (*rows.tokens_by_content)[rows.contents.codes[row]])
        emit(user, {token, count});
    } else {
      emit(user, {rows.contents.codes[row], count});
    }
  };
  const Dictionary& users = rows.users.dictionary;
  const auto unaggregated =
      group_items<TokenCount>(context, std::ssize(rows.users.codes), users.size(), emit_tokens);
  Corpus corpus{users, rows.vocabulary, merge_duplicate_tokens(unaggregated, context)};
  drop_unused_tokens(corpus, context);
  return corpus;
}

}  // namespace adsegment::audience
