#pragma once

#include <string>
#include <vector>

#include "adsegment/table/table.hpp"
#include "common/format.hpp"
#include "table/validator.hpp"

namespace adsegment::audience {

// The numbers of users, ads and rows dropped by `rule`.
struct Removal {
  std::string rule;
  Index user_count = 0;
  Index ad_count = 0;
  Index event_row_count = 0;
  Index behaviour_row_count = 0;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("rule", self.rule);
    visit("users", self.user_count);
    visit("ads", self.ad_count);
    visit("rows", self.event_row_count);
    visit("behaviour_rows", self.behaviour_row_count);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_count("users", user_count);
    validator.check_count("ads", ad_count);
    validator.check_count("rows", event_row_count);
    validator.check_count("behaviour_rows", behaviour_row_count);
  }
};

using Removals = std::vector<Removal>;

// Adds `removal` to the entry of `removals` with the same rule, or inserts it in rule order.
void record_removal(Removals& removals, const Removal& removal);

// Accumulates removals across partitions.
struct RemovalSum {
  Removals removals;

  RemovalSum& operator+=(const RemovalSum& other) {
    for (const Removal& removal : other.removals) record_removal(removals, removal);
    return *this;
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("removed", self.removals);
  }
};

Table to_table(const Removals& removals);

// Returns one sentence that lists `removals`, or no string if nothing was dropped.
Strings describe_removals(const Removals& removals);

}  // namespace adsegment::audience
