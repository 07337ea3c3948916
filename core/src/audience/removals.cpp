#include "audience/removals.hpp"

#include <algorithm>

namespace adsegment::audience {
namespace {

// Returns the index of `rule` in application order, so that the output order is independent of
// which partition reports a rule first.
Index get_rule_order(const std::string& rule) {
  static const Strings rules{"duplicate_request",
                             "request_without_impression",
                             "duplicate_ad",
                             "duplicate_impression",
                             "impression_without_request",
                             "impression_of_unknown_ad",
                             "unknown_user",
                             "unknown_user_attributes",
                             "view_without_impression",
                             "duplicate_view",
                             "click_without_impression",
                             "duplicate_click",
                             "history_of_other_user",
                             "no_impressions",
                             "no_token",
                             "before_split",
                             "after_split",
                             "no_rows_left",
                             "robot",
                             "outlying_clicker",
                             "no_click",
                             "rare_ad"};
  return std::find(rules.begin(), rules.end(), rule) - rules.begin();
}

}  // namespace

void record_removal(Removals& removals, const Removal& removal) {
  const auto existing = std::find_if(removals.begin(), removals.end(), [&](const Removal& entry) {
    return entry.rule == removal.rule;
  });
  if (existing == removals.end()) {
    const auto is_later = [&](const Removal& entry) {
      return get_rule_order(entry.rule) > get_rule_order(removal.rule);
    };
    removals.insert(std::find_if(removals.begin(), removals.end(), is_later), removal);
    return;
  }
  existing->user_count += removal.user_count;
  existing->ad_count += removal.ad_count;
  existing->event_row_count += removal.event_row_count;
  existing->behaviour_row_count += removal.behaviour_row_count;
}

Table to_table(const Removals& removals) {
  return Table()
      .add_column("rule", removals, &Removal::rule)
      .add_column("users", removals, &Removal::user_count)
      .add_column("ads", removals, &Removal::ad_count)
      .add_column("rows", removals, &Removal::event_row_count)
      .add_column("behaviour_rows", removals, &Removal::behaviour_row_count);
}

Strings describe_removals(const Removals& removals) {
  std::string sentence;
  for (const Removal& removal : removals) {
    Strings phrases;
    if (removal.user_count > 0) phrases.push_back(format_count(removal.user_count, "user"));
    if (removal.ad_count > 0) phrases.push_back(format_count(removal.ad_count, "ad"));
    if (removal.event_row_count > 0)
      phrases.push_back(format_count(removal.event_row_count, "event row"));
    if (removal.behaviour_row_count > 0) {
      phrases.push_back(format_count(removal.behaviour_row_count, "behaviour row"));
    }
    if (phrases.empty()) continue;
    sentence +=
        (sentence.empty() ? "Dropped: " : "; ") + format_list(phrases) + " (" + removal.rule + ")";
  }
  return sentence.empty() ? Strings{} : Strings{sentence + "."};
}

}  // namespace adsegment::audience
