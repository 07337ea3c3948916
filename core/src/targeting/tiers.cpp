#include "targeting/tiers.hpp"

#include <algorithm>
#include <cmath>

namespace adsegment::targeting {

Index TierModel::find_tier(Index segment, float score) const {
  const float* first = &thresholds[segment * (kTierCount - 1)];
  return std::count_if(first, first + kTierCount - 1,
                       [&](float threshold) { return threshold > score; });
}

TierFit fit_tiers(const evaluation::FoldedEvents& log, Index held_out_fold, Index k,
                  const UserFeatures& users, Array<float> weights, const Context& context) {
  // Bounds the ratio between two users' predicted rates.
  constexpr double kMaxLogRatio = 10;
  TierFit fit{{std::move(weights), {}}, {}, std::vector<double>((k + 1) * kTierCount)};
  const Index user_count = users.labels.size();
  Buffer<float> scores(user_count);
  for_each_index(context, users.terms.make_blocks(),
                 [&](Index user) { scores[user] = fit.model.compute_score(users.terms[user]); });
  const auto is_training_user = [&](Index user) {
    return log.user_folds[user] != held_out_fold && !log.events.by_user[user].empty();
  };
  MutableRaggedArray<float> by_segment =
      group_items_mutable<float>(context, user_count, k + 1, [&](Index user, const auto& emit) {
        if (is_training_user(user)) emit(users.labels[user], scores[user]);
      });
  std::vector<float> thresholds((k + 1) * (kTierCount - 1));
  run_tasks(context, k + 1, [&](Index segment, int /*worker*/) {
    const std::span<float> sorted = by_segment[segment];
    sort_interruptibly(sorted.begin(), sorted.end(), std::greater<>());
    for (Index tier = 1; tier < kTierCount && !sorted.empty(); ++tier) {
      thresholds[segment * (kTierCount - 1) + tier - 1] =
          sorted[(std::ssize(sorted) - 1) * tier / kTierCount];
    }
  });
  fit.model.thresholds = std::move(thresholds);

  // Each list starts with one exposure of a user with the score of the intercept alone.
  std::vector<double> exposure_counts(fit.predicted_rates.size(), 1);
  std::ranges::fill(fit.predicted_rates, 1);
  Buffer<lda::Label> lists(user_count);
  for (const Index user : make_interruptible_range(user_count)) {
    const Index segment = users.labels[user];
    lists[user] = static_cast<lda::Label>(
        get_list_index(segment, fit.model.find_tier(segment, scores[user])));
    if (!is_training_user(user)) continue;
    const auto exposure_count = static_cast<double>(log.events.by_user[user].size());
    const double log_ratio = scores[user] - fit.model.weights[FeatureLayout::kIntercept];
    exposure_counts[lists[user]] += exposure_count;
    fit.predicted_rates[lists[user]] +=
        exposure_count * std::exp(std::clamp(log_ratio, -kMaxLogRatio, kMaxLogRatio));
  }
  std::ranges::transform(fit.predicted_rates, exposure_counts, fit.predicted_rates.begin(),
                         std::divides<>());
  fit.lists = std::move(lists);
  return fit;
}

}  // namespace adsegment::targeting
