// The input tables of an audience, validated but not yet aggregated.
#pragma once

#include <optional>
#include <string>

#include "audience/audience.hpp"
#include "partition/input_tables.hpp"

namespace adsegment::audience {

// Specifies how the tables "events", "behaviour" and "attributes" are read. Each may be absent.
struct ReadOptions {
  ColumnMap columns;
  Dictionary unknown_users;
  // The regular expression that tokenises free text, or empty for the default.
  std::string pattern;
  Strings token_columns;
  // If unset, every column of the attributes is read.
  std::optional<AttributeSchema> attribute_schema;
  bool reads_event_times = false;
  bool reads_behaviour_times = false;
  bool reads_queries = false;
  bool requires_cost = false;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("columns", self.columns);
    visit("unknown_users", self.unknown_users);
    visit("pattern", self.pattern);
    visit("token_columns", self.token_columns);
    visit("attribute_schema", self.attribute_schema);
    visit("event_times", self.reads_event_times);
    visit("behaviour_times", self.reads_behaviour_times);
    visit("queries", self.reads_queries);
    visit("cost", self.requires_cost);
  }
};

struct AudienceRows {
  bool has_events = false;
  bool has_behaviour = false;
  EventRows events;
  TokenColumns token_columns;
  BehaviourRows behaviour;
  std::optional<AttributeRows> attributes;
  // Each is empty unless the ReadOptions request it.
  Times event_times;
  Times behaviour_times;
  // The behaviour column "query", if present.
  std::optional<Ids> queries;
  Removals removals;

  // Returns the user dictionaries of the tables that are present.
  std::vector<Dictionary*> get_user_dictionaries();
  // Recodes every table against the union of their users, and returns that union.
  Dictionary unify_users(const Context& context);

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("has_events", self.has_events);
    visit("has_behaviour", self.has_behaviour);
    visit("events", self.events);
    visit("token_columns", self.token_columns);
    visit("behaviour", self.behaviour);
    visit("attributes", self.attributes);
    visit("event_times", self.event_times);
    visit("behaviour_times", self.behaviour_times);
    visit("queries", self.queries);
    visit("removed", self.removals);
  }
};

// Reads `field` as times. Throws InputError unless their kind (instants or numbers) matches
// `events_are_instants`.
Times read_comparable_times(const Field& field, bool events_are_instants, const Context& context);

// Reads in-memory tables. `matrix`, if not null, takes the place of the table "behaviour".
AudienceRows read_audience_rows(const partition::Frames& frames, const SparseMatrix* matrix,
                                const ReadOptions& options, const Context& context);

// Reads one partition of the tables.
AudienceRows read_partition_rows(const partition::Frames& frames, const ReadOptions& options,
                                 const Context& context);

// Validates the columns of `tables`, and hash-partitions by user those that `options` requires.
void partition_by_user(partition::InputTables& tables, const ReadOptions& options,
                       const Context& context);

}  // namespace adsegment::audience
