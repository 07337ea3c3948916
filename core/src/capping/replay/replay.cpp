#include "capping/replay/replay.hpp"

#include "adsegment/common/interrupt.hpp"

namespace adsegment::capping {

KeyedSums<ReplaySum> sum_replay(const ImpressionLog& log, const Array<double>& caps,
                                const ReplayOptions& options, const Breakdown& by,
                                const Context& context) {
  const ReplayContext replay(log, options, context);
  const KeyedGroups groups = by.group_pairs(log, context);
  PerWorker<PairReplay> pair_replays(context, [&] { return PairReplay(replay); });
  PerWorker<UserSum> users(context, [] { return UserSum(); });
  const auto add_user = [&](ReplaySum& sum, std::span<const Code> pairs, int worker) {
    PairReplay& pair_replay = pair_replays[worker];
    UserSum& user = users[worker];
    PairResult result;
    for (const Code pair : pairs) {
      pair_replay.load_pair(pair);
      pair_replay.serve_pair(caps[pair], result);
      user.add_logged_pair(pair_replay);
      *user.reserve_totals(1) += result.totals;
      if (pair_replay.is_weighted())
        user.reserve_sensitivities(1)->add_scaled(result.sensitivities, 1);
    }
    user.mark_used(1);
    user.flush_user(sum);
  };
  return {groups.keys, sum_over_users<ReplaySum>(replay, groups.grouping, context, add_user)};
}

std::vector<ReplayResult> finalize_replay(const std::vector<ReplaySum>& sums,
                                          const ReplayOptions& options, const Breakdown& by) {
  const bool is_by_campaign = by.has_campaign();
  std::vector<ReplayResult> rows;
  rows.reserve(sums.size());
  for (const ReplaySum& sum : make_interruptible_range(sums)) {
    const IntervalEstimator estimator(sum.user_count, options, is_by_campaign);
    rows.push_back(estimator.estimate_result(
        sum.increments.empty() ? CapSum() : sum.increments[0],
        sum.model_increments.empty() ? ModelErrorSum() : sum.model_increments[0], sum));
  }
  return rows;
}

}  // namespace adsegment::capping
