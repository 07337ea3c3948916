#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "audience/attributes.hpp"
#include "audience/behaviour.hpp"
#include "audience/events.hpp"
#include "audience/history.hpp"

namespace adsegment::audience {

// The precision of the behaviour's times in an audience with a split.
enum class BehaviourTimes : std::uint8_t { kInstants, kDates, kNone };

// Users with their tokens, ad exposures, history and attributes. All members share one user
// dictionary, so a user may have only some of these.
struct Audience {
  struct Activity {
    std::int32_t behaviour_row_count;
    std::int32_t query_count;

    static constexpr std::tuple kStoredMembers{&Activity::behaviour_row_count,
                                               &Activity::query_count};
  };

  Corpus corpus;
  Events events;
  Array<Activity> activity;
  // The unit of `Activity::query_count`: "queries", "texts" or "tokens".
  std::string query_unit;
  // The formatted split time: behaviour precedes it and events start at it. Empty without a split.
  std::string split;
  // The rows dropped by the step that produced this audience.
  Removals removals;
  History history;
  Attributes attributes;
  BehaviourTimes behaviour_times = BehaviourTimes::kInstants;

  const Dictionary& get_users() const { return corpus.users; }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("corpus", self.corpus);
    visit("ads", self.events.ads);
    visit("exposures", self.events.by_user);
    visit("activity", self.activity);
    visit("query_unit", self.query_unit);
    visit("split", self.split);
    visit("removed", self.removals);
    visit.since(2, "schema", self.events.schema);
    visit.since(2, "details", self.events.details);
    visit.since(2, "history", self.history);
    visit.since(2, "attributes", self.attributes);
    visit.since(2, "behaviour_times", self.behaviour_times);
    if constexpr (!std::is_const_v<Self>) self.events.users = self.corpus.users;
  }

  void validate_fields(const Validator& validator) const {
    events.validate_exposures(validator, "exposures");
    validator.check_length("activity", activity.size(), get_users().size(), "the user count");
    history.exposures.validate_items(validator.enter_member("history.exposures"),
                                     get_users().size(), &PastExposure::ad);
    attributes.values.validate_items(validator.enter_member("attributes.values"),
                                     get_users().size(), &AttributeValue::key);
  }
};

// Keeps the users whose `keep_mask` entry is nonzero, and the ads and tokens that they reference.
void filter_users(Audience& audience, const Mask& keep_mask, const Context& context);

// Returns the union of `partitions`, which share no user. Omits `Audience::activity`.
Audience merge_audiences(std::vector<Audience> partitions);

// Drops users with no token, exposure or attribute, for example after the time split removed all of
// their rows, and records them as "no_rows_left".
void drop_inactive_users(Audience& audience, const Context& context);

}  // namespace adsegment::audience
