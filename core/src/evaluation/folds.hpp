#pragma once

#include <cstdint>
#include <memory>
#include <tuple>
#include <vector>

#include "audience/partitioned_audience.hpp"

namespace adsegment::evaluation {

using Fold = std::uint8_t;

struct FoldOptions {
  Index fold_count = 0;
  std::uint64_t seed = 0;

  static constexpr std::tuple kStoredMembers{&FoldOptions::fold_count, &FoldOptions::seed};
  static constexpr bool kIsNamedBySize = true;
};

// Throws InputError if `events` has no clicks, or fewer users than `fold_count`.
void validate_fold_inputs(const audience::EventSummary& events, Index fold_count);

// Returns each user's fold, which depends only on the user's id and `fold_options`.
Array<Fold> assign_folds(const Dictionary& users, FoldOptions fold_options);

struct Viewer {
  Code user;
  std::int32_t impressions;
  std::int32_t clicks;
};

// One ad's totals among the users of one fold.
struct AdFoldTotals {
  double impressions = 0;
  double clicks = 0;
  // 1 minus the sum of the users' squared impression shares (see lift.hpp). 0 for fewer than two
  // users.
  double bias_divisor = 0;

  // Returns whether these users contribute to the variance of a lift.
  bool has_variance() const { return bias_divisor != 0 && clicks != 0; }
};

// `squared_impressions` is the sum over users of their squared impression counts.
AdFoldTotals make_ad_fold_totals(Index impressions, Index clicks, Index user_count,
                                 double squared_impressions);

struct DetailBaselines;

// Events indexed by ad and fold, independently of any segmentation.
struct FoldedEvents {
  audience::Events events;
  Array<Fold> user_folds;
  Index fold_count = 0;
  RaggedArray<Code> users_by_fold;
  // `viewers` and `totals` are indexed by get_group_index(ad, fold).
  RaggedArray<Viewer> viewers;
  std::vector<AdFoldTotals> totals;
  // Ranges of ads with approximately equal viewer counts.
  Blocks blocks;
  // These are set only for a log with details (see detail_baselines.hpp). `detail_pairs` is
  // parallel to the details, and `offsets`, unless empty, to `viewers.items`.
  std::shared_ptr<const DetailBaselines> baselines = nullptr;
  Array<Code> detail_pairs = {};
  Array<float> offsets = {};

  // Returns the offset (see audience::OffsetModel) of `viewers.items[viewer_index]`.
  double get_offset(Index viewer_index) const {
    return offsets.empty() ? viewers.items[viewer_index].impressions
                           : double{offsets[viewer_index]};
  }
  // Returns the indices in `viewers.items` of the viewers of `ad` in `fold`.
  Block get_viewer_range(Index ad, Index fold) const {
    return {viewers.offsets[get_group_index(ad, fold)],
            viewers.offsets[get_group_index(ad, fold) + 1]};
  }
  Index get_ad_count() const { return events.ads.size(); }
  Index get_group_index(Index ad, Index fold) const { return ad * fold_count + fold; }
  // Returns the viewers of `ad` in folds [`begin_fold`, `end_fold`), sorted by user within each
  // fold.
  std::span<const Viewer> get_viewers(Index ad, Index begin_fold, Index end_fold) const {
    const Index offset = viewers.offsets[get_group_index(ad, begin_fold)];
    return {viewers.items.data() + offset,
            viewers.items.data() + viewers.offsets[get_group_index(ad, end_fold)]};
  }
};

FoldedEvents index_events_by_fold(const audience::Events& events, FoldOptions fold_options,
                                  const Context& context);

}  // namespace adsegment::evaluation
