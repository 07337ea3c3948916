#include "evaluation/lift_accumulator.hpp"

#include <algorithm>
#include <cmath>

#include "common/prefetch.hpp"
#include "common/simd.hpp"

namespace adsegment::evaluation {
namespace {

// Number of users summed in single precision before accumulating in double precision.
constexpr Index kUsersPerBlock = 1'024;
constexpr Index kChoicesPerCacheLine = 64 / sizeof(SegmentChoice) + 1;

template <int kWidth>
PolicyMoments compute_user_moments(const UserMomentPass& pass, std::span<const Code> users,
                                   Index* cursors) {
  const FoldedEvents& log = *pass.log;
  using Lanes = PolicyLanes<kWidth>;
  std::array<Lanes, 5> sums{};
  auto& [sum_dd, sum_do, sum_oo, disagreement, weight_variation] = sums;
  for (Index i = 0; i < std::ssize(users); ++i) {
    prefetch_upcoming_groups(log.events.by_user, users, i);
    Lanes incremental_clicks = Lanes::broadcast(0);
    Lanes selected_clicks = Lanes::broadcast(0);
    for (const audience::Exposure& exposure : log.events.by_user[users[i]]) {
      const Index choice_index = cursors[exposure.ad]++;
      const Index prefetch_index =
          std::min(choice_index + kChoicesPerCacheLine, pass.choices.items.size() - 1);
      prefetch_cache_line(&pass.choices.items[prefetch_index]);
      const AdFoldTotals& ad = log.totals[log.get_group_index(exposure.ad, pass.fold)];
      if (!ad.has_variance()) continue;
      const Lanes weights = pass.choices.items[choice_index].compute_weights<kWidth>();
      const Lanes centred = weights - Lanes::load(pass.mean_weights[exposure.ad].data());
      const double share = exposure.impressions / ad.impressions;
      // sqrt(1 - `share`) corrects the residual for the user's leverage on the ad's CTR.
      incremental_clicks = incremental_clicks +
                           centred * static_cast<float>((exposure.clicks - share * ad.clicks) /
                                                        (ad.bias_divisor * std::sqrt(1 - share)));
      selected_clicks = selected_clicks + weights * static_cast<float>(exposure.clicks);
      if (pass.fold != kComparisonFold) continue;
      prefetch_cache_line(&pass.comparison_choices.items[prefetch_index]);
      const Lanes weight_difference =
          weights - pass.comparison_choices.items[choice_index].compute_weights<kWidth>();
      disagreement = disagreement +
                     weight_difference * weight_difference * static_cast<float>(share * ad.clicks);
      weight_variation =
          weight_variation + centred * centred * static_cast<float>(share * ad.clicks);
    }
    sum_dd = sum_dd + incremental_clicks * incremental_clicks;
    sum_do = sum_do + incremental_clicks * selected_clicks;
    sum_oo = sum_oo + selected_clicks * selected_clicks;
    const int policy = pass.users->policy;
    pass.users->clicks.set(users[i], incremental_clicks[policy], selected_clicks[policy]);
  }
  PolicyMoments moments;
  for (int p = 0; p < kPolicyCount; ++p)
    moments.by_policy[p] = {sum_dd[p], sum_do[p], sum_oo[p], disagreement[p], weight_variation[p]};
  return moments;
}

}  // namespace

Array<float> MeasureContributions::compute_influence(const LiftSums& sums) const {
  const double lift = sums.compute_lift();
  Buffer<float> influences(incremental.size());
  for (Index user = 0; user < std::ssize(influences); ++user) {
    influences[user] = static_cast<float>(((1 + lift) * incremental[user] - lift * selected[user]) /
                                          sums.baseline_clicks);
  }
  return influences;
}

UserContributions::UserContributions(const FoldedEvents& log, int contribution_policy)
    : policy(contribution_policy),
      clicks{Buffer<float>(log.user_folds.size()), Buffer<float>(log.user_folds.size())} {
  if (!log.events.schema.has_cost) return;
  cost = {Buffer<float>(log.user_folds.size()), Buffer<float>(log.user_folds.size())};
}

std::vector<Index> UserMomentPass::find_choice_cursors(Code user) const {
  std::vector<Index> cursors(log->get_ad_count());
  for (Index ad = 0; ad < std::ssize(cursors); ++ad) {
    const std::span<const Viewer> viewers = log->viewers[log->get_group_index(ad, fold)];
    cursors[ad] = choices.offsets[ad] +
                  (std::ranges::lower_bound(viewers, user, {}, &Viewer::user) - viewers.begin());
  }
  return cursors;
}

PolicyMoments UserMomentPass::compute_moments(const Context& context) const {
  const std::span<const Code> fold_users = log->users_by_fold[fold];
  const Blocks blocks = make_even_blocks(std::ssize(fold_users), kUsersPerBlock);
  const Blocks task_ranges =
      make_even_blocks(std::ssize(blocks), std::ssize(blocks) / context.get_thread_count() + 1);
  std::vector<PolicyMoments> block_moments(blocks.size());
  const SimdLevel level = get_simd_level();
  run_tasks(context, std::ssize(task_ranges), [&](Index task, int /*worker*/) {
    std::vector<Index> cursors =
        find_choice_cursors(fold_users[blocks[task_ranges[task].begin].begin]);
    for (Index i = task_ranges[task].begin; i < task_ranges[task].end; ++i) {
      const std::span<const Code> block_users(&fold_users[blocks[i].begin],
                                              blocks[i].end - blocks[i].begin);
      block_moments[i] = dispatch_simd(level, [&](auto width) {
        return compute_user_moments<width>(*this, block_users, cursors.data());
      });
      context.poll();
    }
  });
  PolicyMoments moments;
  for (const PolicyMoments& partial_sum : block_moments) moments += partial_sum;
  return moments;
}

}  // namespace adsegment::evaluation
