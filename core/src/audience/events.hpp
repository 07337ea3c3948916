#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include "audience/removals.hpp"
#include "audience/user_items.hpp"
#include "common/ragged_builders.hpp"
#include "table/ids.hpp"
#include "table/reader.hpp"
#include "table/times.hpp"

namespace adsegment::audience {

// The totals of one user and one ad, aggregated from `row_count` rows of the log.
struct Exposure {
  Code ad;
  std::int32_t impressions;
  std::int32_t clicks;
  std::int32_t row_count;

  static constexpr std::tuple kStoredMembers{&Exposure::ad, &Exposure::impressions,
                                             &Exposure::clicks, &Exposure::row_count};
};

// The part of an exposure that is in one stratum.
struct ExposureDetail {
  // The index of the exposure among those of its user.
  std::int32_t exposure_index;
  Code stratum;
  std::int32_t impressions;
  std::int32_t clicks;
  std::int32_t second_half_impressions;
  std::int32_t second_half_clicks;
  double cost;

  static constexpr std::tuple kStoredMembers{&ExposureDetail::exposure_index,
                                             &ExposureDetail::stratum,
                                             &ExposureDetail::impressions,
                                             &ExposureDetail::clicks,
                                             &ExposureDetail::second_half_impressions,
                                             &ExposureDetail::second_half_clicks,
                                             &ExposureDetail::cost};
};

// The optional dimensions that a log has.
struct EventSchema {
  bool has_cost = false;
  bool has_strata = false;
  // The formatted start of the second half of the period. Empty if the period is not divided.
  std::string midpoint;

  bool has_halves() const { return !midpoint.empty(); }
  bool has_details() const { return has_cost || has_strata || has_halves(); }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("cost", self.has_cost);
    visit("strata", self.has_strata);
    visit("midpoint", self.midpoint);
  }
};

// A click log aggregated by user and ad. Each user's exposures are sorted by ad code and have at
// least one impression.
struct Events {
  Dictionary users;
  Dictionary ads;
  RaggedArray<Exposure> by_user;
  EventSchema schema = {};
  // Present if `schema.has_details()`. `details.ids` holds the strata, or only 0 if there are none.
  // Each user's details are sorted by exposure and stratum.
  UserItems<ExposureDetail> details = {};

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("users", self.users);
    visit("ads", self.ads);
    visit("by_user", self.by_user);
    visit.since(2, "schema", self.schema);
    visit.since(2, "details", self.details);
  }

  void validate_fields(const Validator& validator) const {
    validate_exposures(validator, "by_user");
  }

  // Checks `by_user`, which is stored under `key`.
  void validate_exposures(const Validator& validator, const std::string& key) const {
    validator.check_length(key, by_user.size(), users.size(), "the user count");
    const auto is_valid = [ad_count = static_cast<Code>(ads.size())](Exposure exposure) {
      return exposure.ad >= 0 && exposure.ad < ad_count && exposure.impressions > 0 &&
             exposure.clicks >= 0 && exposure.clicks <= exposure.impressions;
    };
    validator.check_elements(key + ".items", by_user.items, is_valid,
                             "an ad of `ads`, impressions > 0 and 0 <= clicks <= impressions");
    if (schema.has_details() || !details.is_absent()) validate_details(validator);
  }

 private:
  void validate_details(const Validator& validator) const;
};

// The events table, validated but not yet aggregated. A negative user code marks a dropped row.
struct EventRows {
  Ids users;
  Ids ads;
  Array<std::int32_t> clicks;
  std::optional<Array<std::int32_t>> impressions;
  std::optional<Array<double>> costs = {};
  std::optional<Ids> strata = {};

  double get_cost(Index row) const { return costs ? (*costs)[row] : 0; }
  std::int32_t get_impressions(Index row) const { return impressions ? (*impressions)[row] : 1; }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("users", self.users);
    visit("ads", self.ads);
    visit("clicks", self.clicks);
    visit("impressions", self.impressions);
    visit("costs", self.costs);
    visit("strata", self.strata);
  }
};

TableReader make_events_reader(Frame frame, ColumnMap columns);

// Drops rows of `unknown_users` and rows with no impression, and records them in `removals`.
EventRows read_event_rows(const TableReader& reader, const Dictionary& unknown_users,
                          Removals& removals, const Context& context);

// Throws the InputError for a `user` of `rows` with over `kMaxCount` impressions of one ad.
[[noreturn]] void throw_impression_overflow(const EventRows& rows, Index user);

// Sums `rows` by user and ad, without details. Throws InputError if a sum of impressions exceeds
// `kMaxCount`.
Events aggregate_events(const EventRows& rows, const Context& context);

}  // namespace adsegment::audience
