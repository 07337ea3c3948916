#pragma once

#include <string>

#include "audience/audience.hpp"
#include "common/statement.hpp"
#include "partition/partitioned.hpp"

namespace adsegment::audience {

// Totals of an events table, summed over its partitions.
struct EventSummary {
  // Includes users with no event.
  Index user_count = 0;
  Index exposed_user_count = 0;
  Index impressions = 0;
  Index clicks = 0;
  Dictionary ads;
  EventSchema schema;
  // The union of `Events::details.ids`.
  Dictionary strata;
  // Whether any impression has a positive cost.
  bool has_spend = false;

  EventSummary& operator+=(const EventSummary& other);

  // Throws InputError if there is no impression. `removals` distinguishes an empty table from one
  // whose rows were all dropped.
  void validate_has_rows(const Removals& removals) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("users", self.user_count);
    visit("viewers", self.exposed_user_count);
    visit("impressions", self.impressions);
    visit("clicks", self.clicks);
    visit("ads", self.ads);
    visit.since(2, "schema", self.schema);
    visit.since(2, "strata", self.strata);
    visit.since(2, "has_spend", self.has_spend);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_count("users", user_count);
    validator.check_count("viewers", exposed_user_count);
    validator.check_count("impressions", impressions);
    validator.check_count("clicks", clicks);
  }
};

EventSummary summarize_events(const Events& events, const Context& context);

// Totals of the events before the split.
struct HistorySummary {
  Index impressions = 0;
  Index clicks = 0;
  Dictionary ads;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("impressions", self.impressions);
    visit("clicks", self.clicks);
    visit("ads", self.ads);
  }
};

// Totals and metadata of an audience, summed over its partitions.
struct AudienceSummary {
  EventSummary events;
  Index token_count = 0;
  // The number of users with both events and tokens.
  Index overlap_user_count = 0;
  // For error messages: the id of one user with events and of one with tokens. Empty if none
  // exists.
  std::string example_event_user;
  std::string example_behaviour_user;
  std::string query_unit;
  std::string split;
  // Whether cleaning dropped users for having no click, which selects on the outcome.
  bool selected_on_clicks = false;
  Removals removals;
  HistorySummary history;
  TokenSources sources;
  BehaviourTimes behaviour_times = BehaviourTimes::kInstants;
  AttributeSchema attributes;
  // The numbers of users with events who have behaviour, and who have attributes.
  Index behaviour_overlap_count = 0;
  Index attribute_overlap_count = 0;

  // Throws InputError if no user with events has tokens, or none is in another input table.
  void validate_overlap() const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("events", self.events);
    visit("tokens", self.token_count);
    visit("with_both", self.overlap_user_count);
    visit("viewer", self.example_event_user);
    visit("actor", self.example_behaviour_user);
    visit("query_unit", self.query_unit);
    visit("split", self.split);
    visit("selected_on_clicks", self.selected_on_clicks);
    visit("removed", self.removals);
    visit.since(2, "history", self.history);
    visit.since(2, "sources", self.sources);
    visit.since(2, "behaviour_times", self.behaviour_times);
    visit.since(2, "attributes", self.attributes);
    visit.since(2, "with_behaviour", self.behaviour_overlap_count);
    visit.since(2, "with_attributes", self.attribute_overlap_count);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_count("tokens", token_count);
    validator.check_count("with_both", overlap_user_count);
  }
};

// The audience object of the public API. All rows of a user are in one partition. A partition may
// be empty.
struct PartitionedAudience {
  static constexpr const char* kKind = "audience";
  static constexpr const char* kExpected = "an audience from as_audience()";

  partition::Partitioned<Audience> partitions;
  AudienceSummary summary;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("parts", self.partitions);
    visit("facts", self.summary);
  }
};

// Computes the summary of `partitions` and returns both.
PartitionedAudience make_partitioned_audience(partition::Partitioned<Audience> partitions,
                                              const Context& context);

// Like make_partitioned_audience(), but throws InputError if there is no impression or no user with
// both tokens and events.
PartitionedAudience make_validated_audience(partition::Partitioned<Audience> partitions,
                                            const Context& context);

partition::Partitioned<Events> extract_events(const partition::Partitioned<Audience>& partitions,
                                              const Context& context);

// Returns one statement per limitation of a lift measured on the audience that `summary` describes.
Statements make_warning_statements(const AudienceSummary& summary);

Statements make_statements(const AudienceSummary& summary);

}  // namespace adsegment::audience
