#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "adsegment/common/interrupt.hpp"
#include "capping/log/grouping.hpp"
#include "capping/replay/replay_options.hpp"
#include "capping/response/rate_table.hpp"

namespace adsegment::capping {

// ReplayOptions bound to the impressions of one partition.
struct ReplayContext {
  // `log` and `replay_options` must outlive the context.
  ReplayContext(const ImpressionLog& log, const ReplayOptions& replay_options,
                const Context& context)
      : options(&replay_options),
        counter(log, replay_options.counting, context),
        prices(log, replay_options.prices),
        click_rates(replay_options.click_model),
        cost_rates(replay_options.cost_model),
        campaign_codes(replay_options.prices.campaigns.find_codes(log.campaigns)),
        pair_users(log.make_user_feature().codes) {}

  const ImpressionLog& get_log() const { return counter.get_log(); }
  // Returns the code in LogSummary::campaigns of the campaign of `pair`.
  Code get_campaign(Index pair) const { return campaign_codes[get_log().pairs.items[pair]]; }

  // Returns the first row of `pair` at or after the split, or the end of the pair's row range.
  Index find_first_scored_row(Index pair) const {
    const Block rows = get_log().get_row_range(pair);
    if (options->split == ReplayOptions::kNoSplit) return rows.begin;
    const double* times = get_log().times.data();
    return std::lower_bound(times + rows.begin, times + rows.end, options->split) - times;
  }

  Imputations impute_views(Index pair) const {
    return options->earlier_views.impute_views(get_log(), pair_users[pair], pair,
                                               get_campaign(pair));
  }

  PairStart make_pair_start(Index first_scored_row, Index earlier_view_count) const {
    if (earlier_view_count == 0 || options->counting.count == CountedEvent::kViews) {
      return {first_scored_row, earlier_view_count, earlier_view_count};
    }
    return {first_scored_row, earlier_view_count,
            std::llround(static_cast<double>(earlier_view_count) *
                         options->earlier_views.get_impressions_per_view())};
  }

  const ReplayOptions* options;
  CapCounter counter;
  Prices prices;
  RateTable click_rates;
  RateTable cost_rates;
  std::vector<Code> campaign_codes;
  Array<Code> pair_users;
};

// The pairs of a partition that have a scored impression, sorted by group and then by user.
class GroupedPairs {
 public:
  GroupedPairs(const ReplayContext& replay, const Grouping& groups, const Context& context);

  // Blocks of similar row counts, which never split a run. They depend only on the impressions.
  const Blocks& get_blocks() const { return blocks_; }

  // Calls `visit(group, pairs)` for each run in `block`: the pairs of one user in one group.
  template <class Visit>
  void for_each_run(Block block, const Visit& visit) const {
    for (Index begin = block.begin, end = begin + 1; begin < block.end; begin = end++) {
      while (end < block.end && is_same_run(pairs_[begin], pairs_[end])) ++end;
      visit(pair_groups_[pairs_[begin]],
            std::span<const Code>(&pairs_[begin], &pairs_[end - 1] + 1));
    }
  }

 private:
  bool is_same_run(Code first, Code second) const {
    return pair_users_[first] == pair_users_[second] && pair_groups_[first] == pair_groups_[second];
  }

  Array<Code> pair_users_;
  Array<Code> pair_groups_;
  Array<Code> pairs_;
  Blocks blocks_;
};

// Returns one `Sum` per group. Calls `add_user(sum, pairs, worker)` once per user and group, with
// the user's pairs in that group that have a scored impression. Sums are merged with += in an order
// that depends only on the log.
template <class Sum, class AddUser>
std::vector<Sum> sum_over_users(const ReplayContext& replay, const Grouping& groups,
                                const Context& context, const AddUser& add_user) {
  const GroupedPairs grouped(replay, groups, context);
  const auto sum_block = [&](Block block, int worker) {
    std::vector<std::pair<Code, Sum>> sums;
    grouped.for_each_run(block, [&](Code group, std::span<const Code> pairs) {
      if (sums.empty() || sums.back().first != group) sums.emplace_back(group, Sum());
      add_user(sums.back().second, pairs, worker);
    });
    return sums;
  };

  // Processes the blocks in batches, so that memory use does not grow with the size of the log.
  const Blocks& blocks = grouped.get_blocks();
  std::vector<Sum> total(groups.size());
  for (const Block batch :
       make_even_blocks(std::ssize(blocks), Index{16} * context.get_thread_count())) {
    const Blocks batch_blocks(blocks.begin() + batch.begin, blocks.begin() + batch.end);
    for (const auto& block_sums : map_blocks(context, batch_blocks, sum_block)) {
      for (const auto& [group, sum] : make_interruptible_range(block_sums)) total[group] += sum;
    }
    context.advance_progress(static_cast<double>(batch_blocks.size()) /
                             static_cast<double>(blocks.size()));
  }
  return total;
}

}  // namespace adsegment::capping
