#include "targeting/trainer.hpp"

#include <algorithm>
#include <cmath>

#include "adsegment/common/interrupt.hpp"
#include "common/random.hpp"
#include "evaluation/cells.hpp"

namespace adsegment::targeting {
namespace {

// Initial prior variances, indexed by FeatureGroup.
constexpr Variances kInitialSharedVariances = {1, 0.25, 1, 0.1, 0.01, 0.1, 0.05};
constexpr Variances kInitialAdVariances = {1, 0.05, 0.25, 0.5, 0.05, 0.005, 0.05};
constexpr int kSharedRounds = 2;
constexpr int kAdRounds = 3;

// Approximate numbers of (user, ad) pairs, with and without a click, sampled to fit the shared
// weights. The variances are fitted to at least kTuningPairs pairs and kTuningAds ads, if
// available.
constexpr double kClickedPairs = 40'000;
constexpr double kUnclickedPairs = 80'000;
constexpr Index kTuningPairs = 100'000;
constexpr Index kTuningAds = 30;
// An ad's viewers without clicks are downsampled to the larger of these two limits. More would add
// little information.
constexpr double kMinUnclickedSampleSize = 32'768;
constexpr double kUnclickedPerClicked = 4;

// Squared coefficient of variation of per-user CTR. It downweights repeated impressions of one user
// relative to impressions of distinct users.
constexpr double kUserCtrOverdispersion = 0.5;

// Returns the weight of each of a user's `impressions`: the inverse of their design effect.
double compute_impression_weight(double impressions, double ctr) {
  return 1 / (1 + kUserCtrOverdispersion * (impressions - 1) * ctr);
}

// Smaller coefficients change the odds by less than 0.5% per unit of the feature, and are not
// stored.
constexpr float kMinCoefficient = 0.005F;

struct PairCounts {
  double clicked_count = 0;
  double unclicked_count = 0;
  // Pseudocounts of 0.5 keep the odds positive and finite.
  double clicks = 0.5;
  double non_clicks = 0.5;
  std::vector<float> user_impressions;
};

PairCounts count_pairs(const evaluation::FoldedEvents& log, Index held_out_fold) {
  PairCounts counts;
  counts.user_impressions.resize(log.user_folds.size());
  for (const Index user : make_interruptible_range(log.user_folds.size())) {
    if (log.user_folds[user] == held_out_fold) continue;
    for (const audience::Exposure& exposure : log.events.by_user[user]) {
      (exposure.clicks > 0 ? counts.clicked_count : counts.unclicked_count) += 1;
      counts.clicks += exposure.clicks;
      counts.non_clicks += exposure.impressions - exposure.clicks;
      counts.user_impressions[user] += static_cast<float>(exposure.impressions);
    }
  }
  return counts;
}

// Returns the fixed effect of the strata of the viewer `index` on its log-odds. Under kCpc the
// offset takes the place of the impressions instead.
double compute_log_offset(const evaluation::FoldedEvents& log, Index index, Objective objective) {
  if (log.offsets.empty() || objective == Objective::kCpc) return 0;
  return std::log(log.get_offset(index) / log.viewers.items[index].impressions);
}

std::vector<Index> sample_ads(const evaluation::FoldedEvents& log, std::uint64_t key) {
  std::vector<std::pair<std::uint64_t, Index>> order;
  order.reserve(log.get_ad_count());
  for (Index ad = 0; ad < log.get_ad_count(); ++ad) {
    order.emplace_back(combine_hash(key, log.events.ads.hash_id(ad)), ad);
  }
  sort_interruptibly(order.begin(), order.end());
  std::vector<Index> ads;
  Index pair_count = 0;
  for (const auto& [hash, ad] : order) {
    if (pair_count >= kTuningPairs && std::ssize(ads) >= kTuningAds) break;
    pair_count += log.viewers.offsets[log.get_group_index(ad + 1, 0)] -
                  log.viewers.offsets[log.get_group_index(ad, 0)];
    ads.push_back(ad);
  }
  return ads;
}

}  // namespace

ScoreTrainer::ScoreTrainer(const evaluation::FoldedEvents& log, Index held_out_fold,
                           FeatureLayout layout, UserFeatures users, Objective objective,
                           std::uint64_t seed, const Context& context)
    : log_(&log),
      held_out_fold_(held_out_fold),
      layout_(std::move(layout)),
      users_(std::move(users)),
      objective_(objective),
      key_(salt_seed(seed, Salt::kScores)),
      mean_memberships_(compute_mean_memberships(log, held_out_fold, layout_, users_.terms)),
      shared_weights_(fit_shared_weights(true, context)),
      variances_(kInitialAdVariances) {
  context.advance_progress(0.5);
  fit_variances(context);
  context.advance_progress(0.5);
}

// The history of the user and ad would take much of the weight of the user's overall history, so a
// model with history is fitted again without it.
std::vector<float> ScoreTrainer::fit_user_weights(const Context& context) const {
  return layout_.history.is_present() ? fit_shared_weights(false, context) : shared_weights_;
}

ScoreTrainer::AdViewers ScoreTrainer::collect_viewers(Index ad) const {
  std::vector<evaluation::Viewer> items;
  std::vector<Index> indices;
  evaluation::Counts counts;
  for (Index fold = 0; fold < log_->fold_count; ++fold) {
    if (fold == held_out_fold_) continue;
    const auto [begin, end] = log_->get_viewer_range(ad, fold);
    for (Index i = begin; i < end; ++i) {
      indices.push_back(i);
      items.push_back(log_->viewers.items[i]);
      counts += {items.back().impressions, items.back().clicks};
    }
  }
  return {ad, std::move(indices), ExposureAffinity(layout_, mean_memberships_, users_.terms, items),
          counts.compute_ctr()};
}

ScoreTrainer::AdViewers ScoreTrainer::sample_viewers(Index ad) const {
  AdViewers viewers = collect_viewers(ad);
  const auto is_unclicked = [&](Index i) { return log_->viewers.items[i].clicks == 0; };
  const auto unclicked_count =
      static_cast<double>(std::ranges::count_if(viewers.indices, is_unclicked));
  const double clicked_count = static_cast<double>(viewers.indices.size()) - unclicked_count;
  const double target_count =
      std::max(kMinUnclickedSampleSize, kUnclickedPerClicked * clicked_count);
  if (unclicked_count <= target_count) return viewers;
  viewers.unclicked_weight = unclicked_count / target_count;
  RandomStream random(combine_hash(log_->events.ads.hash_id(ad), mix_bits(key_)));
  std::erase_if(viewers.indices, [&](Index i) {
    return random.draw_uniform() * viewers.unclicked_weight >= 1 && is_unclicked(i);
  });
  return viewers;
}

DesignMatrix::Row ScoreTrainer::begin_row(DesignMatrix& design, const AdViewers& viewers,
                                          Index index, std::span<const float> weights,
                                          bool has_pair_terms) const {
  const evaluation::Viewer viewer = log_->viewers.items[index];
  const std::span<const Term> user_terms = users_.terms[viewer.user];
  const Index first_term = std::ssize(design.terms);
  design.terms.insert(design.terms.end(), user_terms.begin(), user_terms.end());
  design.terms.push_back(
      {FeatureLayout::kAffinity, viewers.affinity.compute_leave_one_out(user_terms)});
  if (const PairFeatures* pair =
          has_pair_terms ? users_.find_pair(viewer.user, viewers.ad) : nullptr) {
    auto feature = static_cast<std::int32_t>(layout_.get_first_pair_index());
    for (const float value : pair->values) design.terms.push_back({feature++, value});
  }
  return {compute_linear_score(std::span(design.terms).subspan(first_term), weights) +
              compute_log_offset(*log_, index, objective_),
          objective_ == Objective::kCpc ? log_->get_offset(index) : viewer.impressions,
          static_cast<double>(viewer.clicks)};
}

ClickRegression ScoreTrainer::build_regression(const AdViewers& viewers) const {
  DesignMatrix design;
  for (const Index index : make_interruptible_range(viewers.indices)) {
    const DesignMatrix::Row row = begin_row(design, viewers, index, shared_weights_, true);
    const double weight =
        (row.clicks > 0 ? 1 : viewers.unclicked_weight) *
        compute_impression_weight(log_->viewers.items[index].impressions, viewers.ctr);
    design.end_row({row.offset, weight * row.trials, weight * row.clicks});
  }
  return {std::move(design), layout_, objective_};
}

std::vector<float> ScoreTrainer::fit_shared_weights(bool has_pair_terms,
                                                    const Context& context) const {
  const PairCounts counts = count_pairs(*log_, held_out_fold_);
  const double ctr = counts.clicks / (counts.clicks + counts.non_clicks);
  std::vector<float> weights(layout_.size());
  weights[FeatureLayout::kIntercept] =
      static_cast<float>(std::log(objective_ == Objective::kCpc ? ctr : ctr / (1 - ctr)));
  const double clicked_sampling_rate =
      kClickedPairs / std::max(counts.clicked_count, kClickedPairs);
  const double unclicked_sampling_rate =
      kUnclickedPairs / std::max(counts.unclicked_count, kUnclickedPairs);

  const auto sample_block = [&](Block ads, int /*worker*/) {
    DesignMatrix design;
    for (Index ad = ads.begin; ad < ads.end; ++ad) {
      context.poll();
      const AdViewers viewers = collect_viewers(ad);
      RandomStream random(combine_hash(key_, log_->events.ads.hash_id(ad)));
      for (const Index index : make_interruptible_range(viewers.indices)) {
        const evaluation::Viewer viewer = log_->viewers.items[index];
        const double sampling_rate =
            viewer.clicks > 0 ? clicked_sampling_rate : unclicked_sampling_rate;
        if (random.draw_uniform() >= sampling_rate) continue;
        const DesignMatrix::Row row = begin_row(design, viewers, index, weights, has_pair_terms);
        // A per-ad intercept makes the shared weights compare users within an ad.
        design.terms.push_back({static_cast<std::int32_t>(layout_.size() + ad), 1});
        // A user's propensity is common to all ads, so the design effect counts all impressions.
        const double weight = std::max(clicked_sampling_rate, unclicked_sampling_rate) /
                              sampling_rate *
                              compute_impression_weight(counts.user_impressions[viewer.user], ctr);
        design.end_row({row.offset, weight * row.trials, weight * row.clicks});
      }
    }
    return design;
  };
  ClickRegression regression(sum_blocks(context, log_->blocks, sample_block), layout_, objective_);
  Variances variances = kInitialSharedVariances;
  for (int round = 0; round < kSharedRounds; ++round) {
    regression.solve(variances, context);
    variances = regression.compute_variance_statistics(key_, context).update_variances(variances);
  }
  regression.solve(variances, context);
  for (const auto [feature, weight] : regression.get_weights()) {
    if (feature < layout_.size()) weights[feature] += weight;
  }
  return weights;
}

void ScoreTrainer::fit_variances(const Context& context) {
  const std::vector<Index> ads = sample_ads(*log_, key_);
  const Blocks single_ad_blocks = make_even_blocks(std::ssize(ads), 1);
  const Context serial_context = context.limit_threads(1);
  std::vector<ClickRegression> regressions(ads.size());
  for_each_index(context, single_ad_blocks,
                 [&](Index i) { regressions[i] = build_regression(sample_viewers(ads[i])); });
  for (int round = 0; round < kAdRounds; ++round) {
    const VarianceStatistics statistics =
        sum_blocks(context, single_ad_blocks, [&](Block block, int /*worker*/) {
          regressions[block.begin].solve(variances_, serial_context);
          return regressions[block.begin].compute_variance_statistics(
              combine_hash(key_, block.begin), serial_context);
        });
    variances_ = statistics.update_variances(variances_);
  }
}

AdFit ScoreTrainer::fit(Index ad, std::span<float> scores, const Context& context) const {
  const AdViewers viewers = sample_viewers(ad);
  ClickRegression regression = build_regression(viewers);
  regression.solve(variances_, context.limit_threads(1));

  AdFit fit;
  std::vector<float> weights = shared_weights_;
  double affinity_weight = shared_weights_[FeatureLayout::kAffinity];
  for (Term term : regression.get_weights()) {
    // kAffinity precedes every segment feature, so `affinity_weight` is final before its first use.
    if (term.feature == FeatureLayout::kAffinity) affinity_weight += std::exchange(term.value, 0);
    if (layout_.is_segment(term.feature)) {
      term.value += static_cast<float>(affinity_weight *
                                       viewers.affinity.compute_segment_affinity(term.feature));
    }
    if (std::abs(term.value) < kMinCoefficient) continue;
    fit.coefficients.push_back(term);
    weights[term.feature] += term.value;
  }
  fit.intercept = std::exchange(weights[FeatureLayout::kIntercept], 0);

  // In-sample scores are more dispersed than those of new users and would bias the threshold
  // upward, so the viewers in the regression get leave-one-out scores.
  Index row = 0;
  InterruptCounter interrupt_counter;
  const Index end = log_->get_viewer_range(ad, log_->fold_count - 1).end;
  for (Index index = log_->get_viewer_range(ad, 0).begin; index < end; ++index) {
    interrupt_counter.increment();
    if (row < std::ssize(viewers.indices) && viewers.indices[row] == index) {
      scores[index] =
          static_cast<float>(regression.estimate_leave_one_out_score(row++) - fit.intercept -
                             compute_log_offset(*log_, index, objective_));
      continue;
    }
    const Code user = log_->viewers.items[index].user;
    double score = compute_linear_score(users_.terms[user], weights);
    if (const PairFeatures* pair = users_.find_pair(user, ad)) {
      score += pair->compute_score(&weights[layout_.get_first_pair_index()], 1);
    }
    scores[index] = static_cast<float>(score);
  }
  return fit;
}

}  // namespace adsegment::targeting
