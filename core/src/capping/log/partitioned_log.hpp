#pragma once

#include <map>
#include <string>

#include "capping/log/log.hpp"
#include "common/statement.hpp"
#include "partition/partitioned.hpp"

namespace adsegment::capping {

// Summary statistics of a log: the sum of the summaries of its partitions.
struct LogSummary {
  Index input_row_count = 0;
  Index impression_count = 0;
  Index view_count = 0;
  Index click_count = 0;
  Index user_count = 0;
  Index pair_count = 0;
  Dictionary campaigns;
  bool times_are_instants = true;
  double first_time = 0;
  double last_time = 0;
  // Whether any impression lacks a row-level cost, and whether any click lacks a row-level value.
  bool has_missing_costs = false;
  bool has_missing_values = false;
  Strings features;
  Strings copies_of_clicked;
  std::map<std::string, ClickMatch> click_matches;
  audience::Removals removed;

  LogSummary& operator+=(const LogSummary& other);

  // Throws InputError if `name` is not in `features`.
  void validate_feature(const std::string& name) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("rows_read", self.input_row_count);
    visit("impressions", self.impression_count);
    visit("views", self.view_count);
    visit("clicks", self.click_count);
    visit("users", self.user_count);
    visit("pairs", self.pair_count);
    visit("campaigns", self.campaigns);
    visit("times_are_instants", self.times_are_instants);
    visit("first_time", self.first_time);
    visit("last_time", self.last_time);
    visit("lacks_costs", self.has_missing_costs);
    visit("lacks_values", self.has_missing_values);
    visit("features", self.features);
    visit("copies_of_clicked", self.copies_of_clicked);
    visit("click_matches", self.click_matches);
    visit("removed", self.removed);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_count("rows_read", input_row_count);
    validator.check_count("impressions", impression_count);
    validator.check_count("views", view_count);
    validator.check_count("clicks", click_count);
    validator.check_count("users", user_count);
    validator.check_count("pairs", pair_count);
    validator.check_condition("last_time", first_time <= last_time,
                              "is not at or after `first_time`");
  }
};

// The log object of the public API. All impressions of a user are in one partition. A partition may
// be empty.
struct PartitionedLog {
  static constexpr const char* kKind = "impression_log";
  static constexpr const char* kExpected = "a log from as_impression_log or join_events";

  partition::Partitioned<ImpressionLog> partitions;
  LogSummary summary;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("parts", self.partitions);
    visit("facts", self.summary);
  }
};

// Returns a log of `partitions`, with their summary computed.
PartitionedLog make_partitioned_log(partition::Partitioned<ImpressionLog> partitions,
                                    const Context& context);

Statements make_statements(const LogSummary& summary);

}  // namespace adsegment::capping
