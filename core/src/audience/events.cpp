#include "audience/events.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "adsegment/common/limits.hpp"
#include "audience/recode.hpp"
#include "audience/row_filter.hpp"
#include "common/key_sort.hpp"
#include "common/simd.hpp"

namespace adsegment::audience {
namespace {

void validate_clicks(const Field& clicks, const EventRows& rows, const Context& context) {
  validate_rows(
      clicks, context, [&](Index row) { return rows.clicks[row] > rows.get_impressions(row); },
      [&](Index row) {
        return format_count(rows.clicks[row], "click") + " on " +
               format_count(rows.get_impressions(row), "impression") +
               (rows.impressions ? ". A row cannot have more clicks than impressions: correct or "
                                   "remove it."
                                 : ". Without a column \"impressions\" each row is one impression: "
                                   "add that column, or name it in `columns`.");
      });
}

std::optional<Array<double>> read_costs(const TableReader& reader, const Context& context) {
  try {
    const auto costs = reader.read_optional_field("cost");
    if (!costs) return std::nullopt;
    return read_amounts(*costs, context);
  } catch (const InputError& error) {
    throw InputError(
        std::string(error.what()) +
        " Cost is optional: fill every row with a plain number, or rename or drop the column.");
  }
}

}  // namespace

TableReader make_events_reader(Frame frame, ColumnMap columns) {
  return {"events",
          std::move(frame),
          {"user", "ad", "clicks", "impressions", "time", "cost", "stratum"},
          std::move(columns)};
}

EventRows read_event_rows(const TableReader& reader, const Dictionary& unknown_users,
                          Removals& removals, const Context& context) {
  const Field users = reader.read_required_field("user");
  const Field ads = reader.read_required_field("ad");
  const Field clicks = reader.read_required_field("clicks");
  require_memory_for_rows(users, 2 * sizeof(Code) + sizeof(Exposure));
  EventRows rows{
      read_ids(users, context), read_ids(ads, context), read_counts(clicks, context), {}};
  if (const auto impressions = reader.read_optional_field("impressions")) {
    rows.impressions = read_counts(*impressions, context);
  }
  validate_clicks(clicks, rows, context);

  RowFilter(rows.users, removals, &Removal::event_row_count, context)
      .drop_unknown_user_rows(unknown_users)
      .drop_rows("no_impressions", [&](Index row) { return rows.get_impressions(row) == 0; });
  validate_rows(
      ads, context,
      [&](Index row) { return rows.ads.codes[row] < 0 && rows.users.codes[row] >= 0; },
      [](Index /*row*/) { return "the ad is missing. Fill it in or remove the row."; });
  rows.costs = read_costs(reader, context);
  if (const auto strata = reader.read_optional_field("stratum")) {
    rows.strata = read_ids(*strata, context);
    validate_rows(
        *strata, context,
        [&](Index row) { return rows.strata->codes[row] < 0 && rows.users.codes[row] >= 0; },
        [](Index /*row*/) {
          return R"(the stratum is missing. Fill it in, for example with "unknown", or remove the row.)";
        });
  }
  return rows;
}

void throw_impression_overflow(const EventRows& rows, Index user) {
  throw InputError("events: user " + quote_text(rows.users.dictionary.format_id(user)) +
                   " has over " + format_integer(kMaxCount) +
                   " impressions of one ad. Remove that user.");
}

Events aggregate_events(const EventRows& rows, const Context& context) {
  Events events{rows.users.dictionary, rows.ads.dictionary, {}};
  MutableRaggedArray<Exposure> unaggregated = group_items_mutable<Exposure>(
      context, std::ssize(rows.users.codes), events.users.size(), [&](Index row, const auto& emit) {
        const Code user = rows.users.codes[row];
        if (user >= 0)
          emit(user, {rows.ads.codes[row], rows.get_impressions(row), rows.clicks[row], 1});
      });
  const SimdLevel level = get_simd_level();
  events.by_user = compact_groups(
      context, std::move(unaggregated), [&](Index user, std::span<Exposure> exposures) -> Index {
        if (exposures.empty()) return 0;
        dispatch_simd(level,
                      [exposures](auto width) { sort_by_member<width>(exposures, &Exposure::ad); });
        auto sum = exposures.begin();
        for (auto next = sum + 1; next != exposures.end(); ++next) {
          if (next->ad != sum->ad) {
            *++sum = *next;
            continue;
          }
          if (Index{sum->impressions} + next->impressions > kMaxCount) {
            throw_impression_overflow(rows, user);
          }
          sum->impressions += next->impressions;
          sum->clicks += next->clicks;
          sum->row_count += next->row_count;
        }
        return sum + 1 - exposures.begin();
      });
  drop_unused_ids(events.ads, events.by_user, &Exposure::ad, context);
  return events;
}

void Events::validate_details(const Validator& validator) const {
  validator.check_length("details.by_user", details.by_user.size(), users.size(), "the user count");
  details.validate_items(validator.enter_member("details"), users.size(), &ExposureDetail::stratum);
  for (const Index user : make_interruptible_range(users.size())) {
    for (const ExposureDetail& detail : details[user]) {
      validator.check_condition(
          "details.by_user.items",
          detail.exposure_index >= 0 && detail.exposure_index < std::ssize(by_user[user]) &&
              detail.impressions > 0 && detail.clicks >= 0 && detail.cost >= 0,
          "has an unknown exposure, no impression, or a negative count or cost");
    }
  }
}

}  // namespace adsegment::audience
