#include "audience/audience.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "audience/recode.hpp"

namespace adsegment::audience {
namespace {

// Each of these returns the dictionary, the per-user lists and the item's code member of one part
// of an audience.
constexpr auto kGetTokens = [](Audience& audience) {
  return std::tuple(&audience.corpus.vocabulary.tokens, &audience.corpus.documents,
                    &TokenCount::token);
};
constexpr auto kGetExposures = [](Audience& audience) {
  return std::tuple(&audience.events.ads, &audience.events.by_user, &Exposure::ad);
};
constexpr auto kGetDetails = [](Audience& audience) {
  UserItems<ExposureDetail>& details = audience.events.details;
  return std::tuple(&details.ids, &details.by_user, &ExposureDetail::stratum);
};
constexpr auto kGetHistory = [](Audience& audience) {
  UserItems<PastExposure>& exposures = audience.history.exposures;
  return std::tuple(&exposures.ids, &exposures.by_user, &PastExposure::ad);
};
constexpr auto kGetAttributes = [](Audience& audience) {
  UserItems<AttributeValue>& values = audience.attributes.values;
  return std::tuple(&values.ids, &values.by_user, &AttributeValue::key);
};

template <class Visit>
void for_each_part(const Visit& visit) {
  visit(kGetTokens);
  visit(kGetExposures);
  visit(kGetDetails);
  visit(kGetHistory);
  visit(kGetAttributes);
}

// Merges one part of `partitions` into `merged`, whose users are set, and frees the partitions'.
template <class GetPart>
void merge_part(std::vector<Audience>& partitions, Audience& merged, const GetPart& get_part) {
  const auto [merged_ids, merged_groups, code_member] = get_part(merged);
  const Dictionary& users = merged.get_users();
  std::vector<Dictionary> dictionaries;
  Buffer<Index> starts;
  for (Audience& partition : partitions) {
    const auto [ids, groups, member] = get_part(partition);
    dictionaries.push_back(*ids);
    if (groups->size() == 0) continue;
    starts.resize(users.size() + 1, 0);
    const std::vector<Code> user_codes = users.find_codes(partition.get_users());
    for (Index user = 0; user < groups->size(); ++user) {
      starts[user_codes[user] + 1] = std::ssize((*groups)[user]);
    }
  }
  *merged_ids = merge_all_dictionaries(std::move(dictionaries));
  if (starts.empty()) return;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<typename decltype(merged_groups->items)::Element> items(starts.back());
  for (Audience& partition : partitions) {
    const auto [ids, groups, member] = get_part(partition);
    const std::vector<Code> user_codes = users.find_codes(partition.get_users());
    const std::vector<Code> new_codes = merged_ids->find_codes(*ids);
    for (Index user = 0; user < groups->size(); ++user) {
      Index item_index = starts[user_codes[user]];
      for (auto item : (*groups)[user]) {
        item.*code_member = new_codes[item.*code_member];
        items[item_index++] = item;
      }
    }
    *groups = {};
  }
  *merged_groups = {std::move(starts), std::move(items)};
}

}  // namespace

void filter_users(Audience& audience, const Mask& keep_mask, const Context& context) {
  std::vector<Audience::Activity> activity;
  for (Index user = 0; user < audience.activity.size(); ++user) {
    if (keep_mask[user] != 0) activity.push_back(audience.activity[user]);
  }
  audience.activity = std::move(activity);
  audience.events.users = audience.corpus.users =
      filter_dictionary(audience.get_users(), keep_mask);
  for_each_part([&](const auto& get_part) {
    const auto [ids, groups, code_member] = get_part(audience);
    *groups = filter_groups(*groups, keep_mask, context);
    drop_unused_ids(*ids, *groups, code_member, context);
  });
}

Audience merge_audiences(std::vector<Audience> partitions) {
  Audience merged = partitions.front();
  merged.activity = {};
  std::vector<Dictionary> users(partitions.size());
  std::ranges::transform(partitions, users.begin(), &Audience::get_users);
  merged.events.users = merged.corpus.users = merge_all_dictionaries(std::move(users));
  for_each_part([&](const auto& get_part) { merge_part(partitions, merged, get_part); });
  return merged;
}

void drop_inactive_users(Audience& audience, const Context& context) {
  Mask is_active(audience.get_users().size());
  for (Index user = 0; user < std::ssize(is_active); ++user) {
    const bool is_inactive = audience.corpus.documents[user].empty() &&
                             audience.events.by_user[user].empty() &&
                             audience.attributes.values[user].empty();
    is_active[user] = is_inactive ? 0 : 1;
  }
  const Index inactive_count = std::count(is_active.begin(), is_active.end(), 0);
  if (inactive_count == 0) return;
  record_removal(audience.removals, {"no_rows_left", inactive_count});
  filter_users(audience, is_active, context);
}

}  // namespace adsegment::audience
