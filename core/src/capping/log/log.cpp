#include "capping/log/log.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"

namespace adsegment::capping {

void ImpressionLog::count_outcomes(const Context& context) {
  const auto count_outcome = [&](Outcome outcome) {
    return sum_blocks(context, make_even_blocks(get_row_count()),
                      [&](Block block, int /*worker*/) -> Index {
                        return std::count(outcomes.items.begin() + block.begin,
                                          outcomes.items.begin() + block.end, outcome);
                      });
  };
  click_count = count_outcome(kClicked);
  view_count = click_count + count_outcome(kViewed);
}

Index ImpressionLog::count_users() const {
  Index active_user_count = 0;
  for (Index user = 0; user < pairs.size(); ++user)
    active_user_count += pairs[user].empty() ? 0 : 1;
  return active_user_count;
}

Blocks ImpressionLog::make_user_blocks() const {
  Buffer<Index> starts(pairs.offsets.size());
  for (Index user = 0; user < std::ssize(starts); ++user) {
    starts[user] = outcomes.offsets[pairs.offsets[user]];
  }
  return make_balanced_blocks(starts, 8 * kRowsPerBlock);
}

Feature ImpressionLog::make_user_feature() const {
  Buffer<Code> codes(get_pair_count());
  for (Code user = 0; user < pairs.size(); ++user) {
    std::fill(codes.begin() + pairs.offsets[user], codes.begin() + pairs.offsets[user + 1], user);
  }
  return {"user", users, std::move(codes), {}, true};
}

Feature ImpressionLog::get_feature(const std::string& name) const {
  if (name == "campaign") return {name, campaigns, pairs.items, {}, true};
  for (const Feature& feature : features) {
    if (feature.name == name) return feature;
  }
  throw_unknown_feature(name, get_feature_names(), copies_of_clicked);
}

Strings ImpressionLog::get_feature_names() const {
  Strings names{"campaign"};
  for (const Feature& feature : features) names.push_back(feature.name);
  return names;
}

void throw_unknown_feature(const std::string& name, const Strings& features,
                           const Strings& copies_of_clicked) {
  if (is_outcome(name) || contains(copies_of_clicked, name)) throw_outcome_as_feature(name);
  throw InputError(
      "The log has no feature " + quote_text(name) + ". Its features are " +
      format_quoted_list(features) + "." +
      (name == kSegmentFeature ? " Give `segments`, a table of user and segment." : ""));
}

Array<double> read_comparable_times(const Field& field, bool are_instants, const Context& context) {
  if (field.size() == 0) return {};
  const Times times = read_times(field, context);
  if (times.are_timestamps != are_instants) {
    field.throw_column_error(
        std::string("it is in ") + (times.are_timestamps ? "dates" : "plain numbers") +
        " and the impressions' times are not. Use one time type in all tables.");
  }
  return times.values;
}

}  // namespace adsegment::capping
