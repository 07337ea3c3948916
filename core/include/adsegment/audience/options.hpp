#pragma once

#include <cstdint>
#include <optional>

#include "adsegment/table/options.hpp"
#include "adsegment/table/table.hpp"

namespace adsegment {

struct AudienceOptions {
  // Earlier events are the users' history, and lift is measured on the rest. Only earlier behaviour
  // is used. Defaults to the first event's time if most behaviour is earlier, or else the median
  // event time. There is no default if the behaviour has no times and `token_columns` is empty.
  std::optional<TimePoint> split = {};
  // The column user, and any columns that describe the user.
  std::optional<Frame> attributes = {};
  // The columns of the events whose values in a user's history are tokens.
  Strings token_columns = {};
  InputOptions input = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("split", self.split);
    visit("attributes", self.attributes);
    visit("token_columns", self.token_columns, NameList{});
    visit(self.input);
  }
};

// The tables besides behaviour that describe the users to which a model is applied.
struct UserDataOptions {
  // The users' history, with the columns that the model's events had.
  std::optional<Frame> events = {};
  // The columns that the model's attributes had, or only the column user.
  std::optional<Frame> attributes = {};
  // The time from which recency is measured. Rows from then on are dropped. Defaults to the time
  // just after the last event, or to the model's split if that is later.
  std::optional<TimePoint> split = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("events", self.events);
    visit("attributes", self.attributes);
    visit("split", self.split);
  }
};

enum class CleaningRules : std::uint8_t { kSafe, kKdd2012, kKdd2012Code };

inline Strings get_cleaning_rule_names() { return {"safe", "kdd2012", "kdd2012_code"}; }

// An unset threshold takes the default of `rules`.
struct CleaningOptions {
  static constexpr Index kDefaultRobotClicks = 30;
  static constexpr double kDefaultRobotCtr = 0.9;
  static constexpr double kDefaultOutlierPValue = 0.001;

  // kSafe drops robots and outlying clickers. The other rules reproduce a published study, and bias
  // lift upward.
  CleaningRules rules = CleaningRules::kSafe;
  // A user whose click count and CTR exceed both thresholds is a robot.
  std::optional<Index> robot_clicks = {};
  std::optional<double> robot_ctr = {};
  // The minimum distinct query count of a user with no click.
  std::optional<Index> min_queries = {};
  // The minimum number of users who clicked an ad.
  std::optional<Index> min_clickers = {};
  // A user is an outlier if a smaller share of the clickers with the same impressions would click
  // as often. 0 disables the rule, and is the default for rules other than kSafe.
  std::optional<double> outlier_p_value = {};

  static CleaningOptions get_fallbacks() {
    return {.robot_clicks = kDefaultRobotClicks,
            .robot_ctr = kDefaultRobotCtr,
            .outlier_p_value = kDefaultOutlierPValue};
  }

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("rules", self.rules, Choices{get_cleaning_rule_names()});
    visit("robot_clicks", self.robot_clicks, IntegerRange{0, kMaxCount});
    visit("robot_ctr", self.robot_ctr, NumberRange{0, 1});
    visit("min_queries", self.min_queries, IntegerRange{0, kMaxCount});
    visit("min_clickers", self.min_clickers, IntegerRange{0, kMaxCount});
    visit("outlier_p_value", self.outlier_p_value, NumberRange{0, 0.1});
  }

  // Serialises the options for a partition task.
  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    auto visit_field = [&](const char* name, auto& member, const auto& /*domain*/) {
      visit(name, member);
    };
    visit_options(self, visit_field);
  }
};

}  // namespace adsegment
