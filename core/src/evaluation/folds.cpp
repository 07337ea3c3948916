#include "evaluation/folds.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "common/hash.hpp"
#include "common/memory.hpp"
#include "common/ragged_builders.hpp"

namespace adsegment::evaluation {
namespace {

// Limits memory: each block holds a partial sum for every segment.
constexpr Index kMaxBlocks = 64;

AdFoldTotals sum_viewers(std::span<const Viewer> viewers) {
  Index impressions = 0;
  Index clicks = 0;
  double squared_impressions = 0;
  for (const Viewer viewer : viewers) {
    impressions += viewer.impressions;
    clicks += viewer.clicks;
    squared_impressions += static_cast<double>(viewer.impressions) * viewer.impressions;
  }
  return make_ad_fold_totals(impressions, clicks, std::ssize(viewers), squared_impressions);
}

}  // namespace

AdFoldTotals make_ad_fold_totals(Index impressions, Index clicks, Index user_count,
                                 double squared_impressions) {
  AdFoldTotals total{static_cast<double>(impressions), static_cast<double>(clicks)};
  if (user_count >= 2)
    total.bias_divisor = 1 - squared_impressions / (total.impressions * total.impressions);
  return total;
}

void validate_fold_inputs(const audience::EventSummary& events, Index fold_count) {
  if (events.clicks == 0) {
    throw InputError(
        "The events have no click, so there is no lift to measure. Check the column \"clicks\".");
  }
  if (events.exposed_user_count < fold_count) {
    throw InputError("The events have " + format_count(events.exposed_user_count, "user") +
                     ", fewer than the " + format_count(fold_count, "fold") +
                     ". Lower `folds`, or give more users.");
  }
}

Array<Fold> assign_folds(const Dictionary& users, FoldOptions fold_options) {
  const std::uint64_t key = salt_seed(fold_options.seed, Salt::kFold);
  Buffer<Fold> user_folds(users.size());
  for (Index user = 0; user < std::ssize(user_folds); ++user) {
    user_folds[user] = static_cast<Fold>(
        reduce_to_range(combine_hash(key, users.hash_id(user)), fold_options.fold_count));
  }
  return user_folds;
}

FoldedEvents index_events_by_fold(const audience::Events& events, FoldOptions fold_options,
                                  const Context& context) {
  const Index fold_count = fold_options.fold_count;
  // These estimates include the cells, choices and lift sums that a study allocates later.
  constexpr Index kBytesPerViewer = 16;
  constexpr Index kBytesPerAd = 1'200;
  constexpr Index kBytesPerAdFold = 32;
  require_memory(events.by_user.items.size() * kBytesPerViewer +
                     events.ads.size() * (kBytesPerAd + fold_count * kBytesPerAdFold),
                 1,
                 "A study of " + format_count(events.users.size(), "user") + " and " +
                     format_count(events.ads.size(), "ad"));
  FoldedEvents log{events, assign_folds(events.users, fold_options), fold_count, {}, {}, {}, {}};
  const Index user_count = log.user_folds.size();
  log.users_by_fold = group_items<Code>(
      context, user_count, fold_count,
      [&](Index user, const auto& emit) { emit(log.user_folds[user], static_cast<Code>(user)); });
  log.viewers = group_items<Viewer>(
      context, user_count, log.get_ad_count() * fold_count, [&](Index user, const auto& emit) {
        for (const audience::Exposure& exposure : log.events.by_user[user]) {
          emit(log.get_group_index(exposure.ad, log.user_folds[user]),
               {static_cast<Code>(user), exposure.impressions, exposure.clicks});
        }
      });
  log.totals.resize(log.viewers.size());
  for_each_index(context, log.viewers.make_blocks(),
                 [&](Index i) { log.totals[i] = sum_viewers(log.viewers[i]); });

  std::vector<Index> starts(log.get_ad_count() + 1);
  for (Index ad = 0; ad <= log.get_ad_count(); ++ad)
    starts[ad] = log.viewers.offsets[log.get_group_index(ad, 0)];
  log.blocks = make_balanced_blocks(starts, std::max<Index>(starts.back() / kMaxBlocks, 16'384));
  return log;
}

}  // namespace adsegment::evaluation
