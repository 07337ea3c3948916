#include "table/ids.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <utility>

#include "adsegment/common/interrupt.hpp"
#include "adsegment/common/limits.hpp"
#include "common/format.hpp"
#include "common/key_indexer.hpp"

namespace adsegment::inline table {
namespace {

constexpr std::int64_t kMissingId = std::numeric_limits<std::int64_t>::min();

void remap_codes(Buffer<Code>& codes, const std::vector<Code>& new_codes, const Context& context) {
  for_each_index(context, make_even_blocks(std::ssize(codes)), [&](Index row) {
    if (codes[row] >= 0) codes[row] = new_codes[codes[row]];
  });
}

template <class Key, class GetKey>
std::vector<Key> index_row_keys(Buffer<Code>& codes, const GetKey& get_key) {
  KeyIndexer<Key> indexer;
  indexer.index_keys(0, std::ssize(codes), get_key, codes.data());
  return indexer.get_keys();
}

// Sorts `keys`, which are (key, first-occurrence index) pairs, and returns the sorted keys. Sets
// `ranks[index]` to `offset` plus the key's sorted position.
template <class Key>
std::vector<Key> rank_keys(std::vector<std::pair<Key, Code>> keys, Index offset,
                           std::vector<Code>& ranks) {
  sort_interruptibly(keys.begin(), keys.end());
  std::vector<Key> sorted(keys.size());
  for (const Index i : make_interruptible_range(std::ssize(keys))) {
    sorted[i] = keys[i].first;
    ranks[keys[i].second] = static_cast<Code>(offset + i);
  }
  return sorted;
}

struct IdRange {
  std::int64_t low = std::numeric_limits<std::int64_t>::max();
  std::int64_t high = kMissingId;

  IdRange& operator+=(const IdRange& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    return *this;
  }
};

// Encodes ids that are dense in `range`, the common case, with a direct lookup table instead of
// hashing and sorting.
template <class GetId>
void encode_dense_ids(Ids& ids, IdRange range, const GetId& get_id, const Context& context) {
  const Blocks blocks = make_even_blocks(std::ssize(ids.codes));
  std::vector<std::atomic<bool>> is_present(range.high - range.low + 1);
  for_each_index(context, blocks, [&](Index row) {
    const std::int64_t number = get_id(row);
    if (number == kMissingId) return;
    std::atomic<bool>& is_seen = is_present[number - range.low];
    if (!is_seen.load(std::memory_order_relaxed)) is_seen.store(true, std::memory_order_relaxed);
  });
  std::vector<std::int64_t> numbers;
  Buffer<Code> codes_by_offset(is_present.size());
  for (const Index i : make_interruptible_range(std::ssize(is_present))) {
    codes_by_offset[i] = static_cast<Code>(numbers.size());
    if (is_present[i].load(std::memory_order_relaxed)) numbers.push_back(range.low + i);
  }
  for_each_index(context, blocks, [&](Index row) {
    const std::int64_t number = get_id(row);
    ids.codes[row] = number == kMissingId ? kNoCode : codes_by_offset[number - range.low];
  });
  ids.dictionary.numbers = std::move(numbers);
}

template <class GetId>
Ids encode_integer_ids(Index row_count, const GetId& get_id, const Context& context) {
  Ids ids{{}, Buffer<Code>(row_count)};
  const IdRange range =
      sum_blocks(context, make_even_blocks(row_count), [&](Block block, int /*worker*/) {
        IdRange block_range;
        for (Index row = block.begin; row < block.end; ++row) {
          const std::int64_t number = get_id(row);
          if (number != kMissingId) block_range += {number, number};
        }
        return block_range;
      });
  const auto width = static_cast<std::uint64_t>(range.high) - static_cast<std::uint64_t>(range.low);
  if (range.low <= range.high && width / 4 < static_cast<std::uint64_t>(row_count)) {
    encode_dense_ids(ids, range, get_id, context);
    return ids;
  }
  const auto distinct_keys = index_row_keys<std::int64_t>(ids.codes, get_id);
  std::vector<std::pair<std::int64_t, Code>> numbers;
  for (Code i = 0; i < std::ssize(distinct_keys); ++i) {
    if (distinct_keys[i] != kMissingId) numbers.emplace_back(distinct_keys[i], i);
  }
  std::vector<Code> ranks(distinct_keys.size(), kNoCode);
  ids.dictionary.numbers = rank_keys(std::move(numbers), 0, ranks);
  remap_codes(ids.codes, ranks, context);
  return ids;
}

template <class Integer>
Ids encode_ids(const Array<Integer>& values, const Field& /*field*/, const Context& context) {
  const auto get_id = [&](Index i) -> std::int64_t {
    return is_missing(values[i]) ? kMissingId : values[i];
  };
  return encode_integer_ids(values.size(), get_id, context);
}

Ids encode_ids(const Array<double>& values, const Field& field, const Context& context) {
  const auto is_exact = [](double id) { return std::abs(id) <= kMaxExactDouble; };
  const auto get_id = [&](Index i) {
    return is_exact(values[i]) ? static_cast<std::int64_t>(values[i]) : kMissingId;
  };
  validate_rows(
      field, context,
      [&](Index row) {
        const Index value_index = field.column.get_value_index(row);
        return value_index >= 0 && !is_missing(values[value_index]) &&
               (!is_exact(values[value_index]) ||
                static_cast<double>(get_id(value_index)) != values[value_index]);
      },
      [&](Index row) {
        const double id = field.column.get_number(row);
        return format_number(id) +
               (is_exact(id) ? " is not a whole number. Give ids as whole numbers or text."
                             : " is too large for a floating-point column, which merges different "
                               "ids. Read the column again as text or as 64-bit integers.");
      });
  return encode_integer_ids(values.size(), get_id, context);
}

Ids encode_ids(const Texts& values, const Field& field, const Context& context) {
  Ids ids{{}, Buffer<Code>(values.size())};
  const auto distinct_keys =
      index_row_keys<std::string_view>(ids.codes, [&](Index i) { return values[i]; });
  if (!std::all_of(distinct_keys.begin(), distinct_keys.end(), is_valid_text)) {
    validate_text(field, context);
  }
  std::vector<std::pair<std::int64_t, Code>> numbers;
  std::vector<std::pair<std::string_view, Code>> texts;
  InterruptCounter interrupt_counter;
  for (Code i = 0; i < std::ssize(distinct_keys); ++i) {
    interrupt_counter.increment();
    if (const auto number = parse_canonical_integer(distinct_keys[i])) {
      numbers.emplace_back(*number, i);
    } else if (!distinct_keys[i].empty()) {
      texts.emplace_back(distinct_keys[i], i);
    }
  }
  std::vector<Code> ranks(distinct_keys.size(), kNoCode);
  Dictionary& dictionary = ids.dictionary;
  dictionary.numbers = rank_keys(std::move(numbers), 0, ranks);
  dictionary.texts = to_texts(rank_keys(std::move(texts), dictionary.numbers.size(), ranks));
  remap_codes(ids.codes, ranks, context);
  return ids;
}

// Returns the id of each row of a dictionary-encoded column, from the ids of its `levels` and the
// rows' `level_indices`. Unused levels are dropped.
Ids expand_levels(const Ids& levels, const Array<Code>& level_indices, const Context& context) {
  const auto get_id = [&](Index row) -> std::int64_t {
    return level_indices[row] < 0 || levels.codes[level_indices[row]] < 0
               ? kMissingId
               : levels.codes[level_indices[row]];
  };
  Ids ids = encode_integer_ids(level_indices.size(), get_id, context);
  Mask is_used(levels.dictionary.size());
  for (const std::int64_t code : ids.dictionary.numbers) is_used[code] = 1;
  ids.dictionary = filter_dictionary(levels.dictionary, is_used);
  return ids;
}

}  // namespace

void Ids::recode(const Dictionary& target, const Context& context) {
  const std::vector<Code> new_codes = target.find_codes(dictionary);
  const bool is_unchanged =
      target.size() == dictionary.size() &&
      std::find(new_codes.begin(), new_codes.end(), kNoCode) == new_codes.end();
  if (!is_unchanged) remap_codes(codes, new_codes, context);
  dictionary = target;
}

Ids read_ids(const Field& field, const Context& context) {
  const Column& column = field.column;
  if (column.type == "time")
    field.throw_column_error("it holds times. Give ids as whole numbers or text.");
  Ids ids = std::visit([&](const auto& values) { return encode_ids(values, field, context); },
                       column.values);
  if (column.codes) ids = expand_levels(ids, *column.codes, context);
  ids.dictionary.type = column.type.empty() && column.is_text() ? "text" : column.type;
  ids.dictionary.is_categorical = column.is_categorical;
  return ids;
}

Ids read_complete_ids(const Field& field, const Context& context) {
  Ids ids = read_ids(field, context);
  validate_rows(
      field, context, [&](Index row) { return ids.codes[row] < 0; },
      [](Index /*row*/) { return "the id is missing. Fill it in or remove the row."; });
  return ids;
}

}  // namespace adsegment::inline table
