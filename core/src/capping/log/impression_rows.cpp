#include "capping/log/impression_rows.hpp"

#include <algorithm>

#include "adsegment/common/limits.hpp"
#include "table/unknown_users.hpp"

namespace adsegment::capping {
namespace {

constexpr Index kSortBytesPerRow = 26;

void validate_flag(const Field& field, Index row) {
  const double value = field.column.get_number(row);
  if (value == 0 || value == 1) return;
  field.throw_row_error(
      row, (is_missing(value) ? "the value is missing" : format_number(value) + " is not a flag") +
               ". Each row is one impression: give true or false, or 1 or 0.");
}

// Returns `field` as integers. Invalid values map to neither 0 nor 1, and the caller must validate
// them.
Array<std::int32_t> read_flags(const Field& field, const Context& context) {
  const auto* integers = std::get_if<Array<std::int32_t>>(&field.column.values);
  if (integers != nullptr && !field.column.codes) return *integers;
  const Array<double> numbers = read_numbers(field, context);
  Buffer<std::int32_t> flags(numbers.size());
  for_each_index(context, make_even_blocks(numbers.size()), [&](Index row) {
    flags[row] = numbers[row] == 0 || numbers[row] == 1 ? static_cast<int>(numbers[row]) : -1;
  });
  return flags;
}

Buffer<std::uint8_t> read_outcomes(const TableReader& reader, const Context& context) {
  const Field clicked = reader.read_required_field("clicked");
  const std::optional<Field> viewed = reader.read_optional_field("viewed");
  const Array<std::int32_t> clicks = read_flags(clicked, context);
  const Array<std::int32_t> views = viewed ? read_flags(*viewed, context) : clicks;
  Buffer<std::uint8_t> outcomes(clicks.size());
  const Blocks blocks = make_even_blocks(clicks.size());
  run_tasks(context, std::ssize(blocks), [&](Index task, int /*worker*/) {
    // Local copies and a branch-free body let the compiler vectorise the loop.
    const auto [begin, end] = blocks[task];
    const std::int32_t* click = clicks.data();
    const std::int32_t* view = views.data();
    const std::int32_t min_outcome = viewed ? kUnviewed : kViewed;
    std::uint8_t* output = outcomes.data();
    std::int32_t combined_bits = 0;
    for (Index row = begin; row < end; ++row) {
      combined_bits |= click[row] | view[row];
      output[row] = static_cast<std::uint8_t>((click[row] & 1) +
                                              ((click[row] | view[row] | min_outcome) & 1));
    }
    for (Index row = begin; (combined_bits & ~1) != 0 && row < end; ++row) {
      validate_flag(clicked, row);
      if (viewed) validate_flag(*viewed, row);
    }
  });
  return outcomes;
}

}  // namespace

void record_dropped_rows(audience::Removals& removed, const std::string& rule, Index row_count) {
  if (row_count > 0) audience::record_removal(removed, {rule, 0, 0, row_count});
}

Array<double> read_row_prices(const std::optional<Field>& field, const Context& context) {
  if (!field) return {};
  const Array<double> prices = read_numbers(*field, context);
  validate_rows(
      *field, context, [&](Index row) { return prices[row] < 0 || prices[row] > kMaxCount; },
      [&](Index row) {
        return format_number(prices[row]) + " is not a price. Give a number from 0 to " +
               format_integer(kMaxCount) + ".";
      });
  return prices;
}

void read_pairs(ImpressionRows& rows, const Field& users, const Field& campaigns,
                const Dictionary& unknown_users, Index already_dropped_count,
                const Context& context) {
  require_memory_for_rows(users, kSortBytesPerRow);
  rows.users = read_ids(users, context);
  rows.campaigns = read_ids(campaigns, context);
  drop_unknown_users(rows.users, unknown_users, context);
  const Code* codes = rows.users.codes.data();
  const Index missing_user_count =
      sum_blocks(context, make_even_blocks(users.size()), [codes](Block block, int) {
        return std::count(codes + block.begin, codes + block.end, kNoCode);
      });
  record_dropped_rows(rows.removed, "unknown_user", missing_user_count - already_dropped_count);
  validate_rows(
      campaigns, context,
      [&](Index row) { return rows.campaigns.codes[row] < 0 && rows.users.codes[row] >= 0; },
      [](Index /*row*/) { return "the campaign is missing. Fill it in or remove the row."; });
}

TableReader make_impressions_reader(Frame frame, ColumnMap columns) {
  return {"impressions",
          std::move(frame),
          {"user", "campaign", "time", "clicked", "viewed", "cost", "value"},
          std::move(columns)};
}

ImpressionLog read_log(const Frame& impressions, const LogOptions& options,
                       const Context& context) {
  const TableReader reader = make_impressions_reader(impressions, options.columns);
  ImpressionRows rows;
  read_pairs(rows, reader.read_required_field("user"), reader.read_required_field("campaign"),
             options.unknown_users, 0, context);
  rows.times = read_times(reader.read_required_field("time"), context);
  rows.outcomes = read_outcomes(reader, context);
  rows.costs = read_row_prices(reader.read_optional_field("cost"), context);
  rows.values = read_row_prices(reader.read_optional_field("value"), context);
  rows.extra_columns = reader.get_extra_fields();
  context.advance_progress(0.3);
  return build_log(std::move(rows), options, {&reader}, context.make_subcontext(0.7));
}

}  // namespace adsegment::capping
