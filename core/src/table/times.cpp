#include "table/times.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "adsegment/common/error.hpp"
#include "common/format.hpp"
#include "common/key_indexer.hpp"

namespace adsegment::inline table {
namespace {

// Other date formats, such as 01/02/2024, are ambiguous, and the hosts would parse them
// differently.
bool starts_with_iso_date(std::string_view text) {
  constexpr std::string_view kDatePattern = "0000-00-00";
  if (text.size() < kDatePattern.size()) return false;
  for (std::size_t i = 0; i < kDatePattern.size(); ++i) {
    const bool is_digit = text[i] >= '0' && text[i] <= '9';
    if (kDatePattern[i] == '-' ? text[i] != '-' : !is_digit) return false;
  }
  return is_valid_text(text);
}

// Concatenates `transform(block)` over the blocks of `count` values. The host's libraries are not
// interruptible, so each call processes one block.
template <class Transform>
Array<double> transform_in_blocks(Index count, const Context& context, const Transform& transform) {
  Buffer<double> numbers(count);
  for (const Block block : make_even_blocks(count, 4 * kRowsPerBlock)) {
    const Column block_result = transform(block);
    for (Index i = block.begin; i < block.end; ++i)
      numbers[i] = block_result.get_number(i - block.begin);
    context.poll();
  }
  return numbers;
}

Array<double> parse_iso_times(const Field& field, const Context& context) {
  KeyIndexer<std::string_view> indexer;
  Buffer<std::int32_t> codes(field.size());
  indexer.index_keys(
      0, field.size(), [&](Index row) { return field.column.get_text(row); }, codes.data());
  const std::vector<std::string_view>& distinct_texts = indexer.get_keys();
  Field parsed = field;
  parsed.column = transform_in_blocks(std::ssize(distinct_texts), context, [&](Block block) {
    TextsBuilder candidates;
    for (Index i = block.begin; i < block.end; ++i)
      candidates.add(starts_with_iso_date(distinct_texts[i]) ? distinct_texts[i] : "");
    return context.get_calendar().parse_times(candidates.build());
  });
  parsed.column.codes = std::move(codes);
  return read_numbers(parsed, context);
}

}  // namespace

std::string Times::format_time(double time) const {
  return are_timestamps ? format_timestamp(time) : format_number(time);
}

Array<double> get_utc_offsets(const Array<double>& times, const std::string& time_zone,
                              const Context& context) {
  if (time_zone == "UTC") return std::vector<double>(times.size());
  const auto get_block_offsets = [&](Block block) {
    Column timestamps(std::vector(times.begin() + block.begin, times.begin() + block.end));
    timestamps.type = "time";
    return context.get_calendar().get_utc_offsets(timestamps, time_zone);
  };
  const Array<double> offsets = transform_in_blocks(times.size(), context, get_block_offsets);
  if (std::any_of(offsets.begin(), offsets.end(), [](double x) { return is_missing(x); })) {
    throw InputError("`tz` must name a time zone, such as \"Europe/Paris\", not " +
                     quote_text(time_zone) + ".");
  }
  return offsets;
}

Array<double> convert_local_to_utc(const Array<double>& local_times, const std::string& time_zone,
                                   const Context& context) {
  const auto subtract_offsets = [&](const auto& get_offset) {
    Buffer<double> times(local_times.size());
    for_each_index(context, make_even_blocks(local_times.size()), [&](Index i) {
      times[i] = is_missing(local_times[i]) ? 0 : local_times[i] - get_offset(i);
    });
    return Array<double>(std::move(times));
  };
  // The previous day's offset gives a UTC time close enough to look up the offset in effect.
  const Array<double> previous_day_offsets =
      get_utc_offsets(subtract_offsets([](Index /*i*/) { return 86'400; }), time_zone, context);
  const Array<double> offsets = get_utc_offsets(
      subtract_offsets([&](Index i) { return previous_day_offsets[i]; }), time_zone, context);
  Buffer<double> timestamps(local_times.size());
  std::transform(local_times.begin(), local_times.end(), offsets.begin(), timestamps.begin(),
                 std::minus<>());
  return timestamps;
}

Times read_times(const Field& field, const Context& context) {
  const bool is_text = field.column.is_text();
  Field numbers = field;
  numbers.column.type.clear();
  Times times{is_text ? parse_iso_times(field, context) : read_numbers(numbers, context),
              is_text || field.column.type == "time"};
  validate_rows(
      field, context, [&](Index row) { return !std::isfinite(times.values[row]); },
      [&](Index row) -> std::string {
        if (!is_text || field.column.get_text(row).empty()) {
          return "the time is missing. Fill it in or remove the row.";
        }
        return quote_text(field.column.get_text(row)) +
               " is not a time in the form 2024-01-31 or 2024-01-31 18:30:00. Write it so, or "
               "convert it to a date or a timestamp.";
      });
  return times;
}

}  // namespace adsegment::inline table
