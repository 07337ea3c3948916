#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include "audience/removals.hpp"
#include "capping/log/feature.hpp"
#include "common/ragged_builders.hpp"
#include "table/times.hpp"

namespace adsegment::capping {

// The enumerator order is the sort order of impressions with equal times. A click implies a view.
enum Outcome : std::uint8_t { kUnviewed, kViewed, kClicked };

// Counts that detect a column that is set on exactly the clicked rows. Additive over rows.
struct ClickMatch {
  // Counting stops at the first mismatch.
  Index mismatch_count = 0;
  Index clicked_row_count = 0;
  Index unclicked_row_count = 0;

  // Requires 10 clicked and 10 unclicked rows, since a match on fewer could occur by chance.
  bool is_copy() const {
    return mismatch_count == 0 && clicked_row_count >= 10 && unclicked_row_count >= 10;
  }

  ClickMatch& operator+=(const ClickMatch& other) {
    return *this = {mismatch_count + other.mismatch_count,
                    clicked_row_count + other.clicked_row_count,
                    unclicked_row_count + other.unclicked_row_count};
  }

  static constexpr std::tuple kStoredMembers{&ClickMatch::mismatch_count,
                                             &ClickMatch::clicked_row_count,
                                             &ClickMatch::unclicked_row_count};
  static constexpr bool kIsNamedBySize = true;
};

// Impressions sorted by user, campaign and time. A pair is a (user, campaign) combination.
struct ImpressionLog {
  Dictionary users;
  Dictionary campaigns;
  // The campaign of each pair, grouped by user.
  RaggedArray<Code> pairs;
  // The Outcome of each impression, grouped by pair.
  RaggedArray<std::uint8_t> outcomes;
  // One element per impression. `click_times`, `costs` and `values` are empty if the input lacks
  // them, and may contain NaN.
  Array<double> times;
  Array<double> click_times;
  Array<double> costs;
  Array<double> values;
  bool times_are_instants = true;
  double first_time = 0;
  double last_time = 0;
  Index view_count = 0;
  Index click_count = 0;
  Features features;
  // Columns excluded from `features` because they are set on exactly the clicked rows.
  Strings copies_of_clicked;
  std::map<std::string, ClickMatch> click_matches;
  Index input_row_count = 0;
  audience::Removals removed;

  Index get_pair_count() const { return outcomes.size(); }
  Index get_row_count() const { return outcomes.items.size(); }
  Block get_pair_range(Index user) const { return {pairs.offsets[user], pairs.offsets[user + 1]}; }
  Block get_row_range(Index pair) const {
    return {outcomes.offsets[pair], outcomes.offsets[pair + 1]};
  }
  double get_click_time(Index row) const {
    return click_times.empty() ? times[row] : click_times[row];
  }
  // Sets `view_count` and `click_count` from `outcomes`.
  void count_outcomes(const Context& context);
  // Returns the number of users with at least one pair.
  Index count_users() const;
  // Returns contiguous ranges of users. The ranges depend only on the impressions, so sums over the
  // ranges are reproducible.
  Blocks make_user_blocks() const;

  // Returns the user of each pair.
  Feature make_user_feature() const;
  // Returns the feature `name`, which is "campaign" or one of `features`. Throws InputError
  // otherwise.
  Feature get_feature(const std::string& name) const;
  Strings get_feature_names() const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("users", self.users);
    visit("campaigns", self.campaigns);
    visit("pairs", self.pairs);
    visit("outcomes", self.outcomes);
    visit("times", self.times);
    visit("click_times", self.click_times);
    visit("costs", self.costs);
    visit("values", self.values);
    visit("times_are_instants", self.times_are_instants);
    visit("first_time", self.first_time);
    visit("last_time", self.last_time);
    visit("views", self.view_count);
    visit("clicks", self.click_count);
    visit("features", self.features);
    visit("copies_of_clicked", self.copies_of_clicked);
    visit("click_matches", self.click_matches);
    visit("rows_read", self.input_row_count);
    visit("removed", self.removed);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_length("pairs", pairs.size(), users.size(), "the user count");
    validator.check_range("pairs.items", pairs.items, 0, campaigns.size() - 1);
    validator.check_length("outcomes", get_pair_count(), pairs.items.size(), "the pair count");
    // Every pair has an impression.
    validator.check_sorted("outcomes.starts", outcomes.offsets);
    validator.check_range("outcomes.items", outcomes.items, kUnviewed, kClicked);
    // Times and prices are the largest arrays, so their readers accept any value instead.
    validator.check_length("times", times.size(), get_row_count(), "the row count");
    for (const auto& [key, column] : {std::pair("click_times", &click_times),
                                      std::pair("costs", &costs), std::pair("values", &values)}) {
      if (!column->empty())
        validator.check_length(key, column->size(), get_row_count(), "the row count");
    }
    validator.check_condition("last_time", first_time <= last_time,
                              "is not at or after `first_time`");
    validator.check_range("views", view_count, 0, get_row_count());
    validator.check_range("clicks", click_count, 0, view_count);
    for (Index i = 0; i < std::ssize(features); ++i) {
      validator.check_length("features." + std::to_string(i), features[i].size(), get_pair_count(),
                             "the pair count");
    }
  }
};

[[noreturn]] void throw_unknown_feature(const std::string& name, const Strings& features,
                                        const Strings& copies_of_clicked);

// Reads `field` as times. Throws InputError unless the type (instants or plain numbers) matches
// `are_instants`.
Array<double> read_comparable_times(const Field& field, bool are_instants, const Context& context);

}  // namespace adsegment::capping
