#include "capping/replay/replay_context.hpp"

namespace adsegment::capping {

GroupedPairs::GroupedPairs(const ReplayContext& replay, const Grouping& groups,
                           const Context& context)
    : pair_users_(replay.pair_users), pair_groups_(groups.group_ids) {
  const ImpressionLog& log = replay.get_log();
  const double split = replay.options->split;
  const auto emit_scored_pair = [&](Index pair, const auto& emit) {
    if (split == ReplayOptions::kNoSplit || log.times[log.get_row_range(pair).end - 1] >= split) {
      emit(pair_groups_[pair], static_cast<Code>(pair));
    }
  };
  pairs_ = group_items<Code>(context, log.get_pair_count(), groups.size(), emit_scored_pair).items;

  Index row_count = 0;
  for (const Index i : make_interruptible_range(pairs_.size())) {
    if (i == 0 || (row_count >= kRowsPerBlock && !is_same_run(pairs_[i - 1], pairs_[i]))) {
      blocks_.push_back({i, i});
      row_count = 0;
    }
    const Block rows = log.get_row_range(pairs_[i]);
    row_count += rows.end - rows.begin;
    blocks_.back().end = i + 1;
  }
}

}  // namespace adsegment::capping
