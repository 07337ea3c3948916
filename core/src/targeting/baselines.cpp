#include "targeting/baselines.hpp"

#include <cmath>

namespace adsegment::targeting {
namespace {

// Only equal values are tied.
constexpr double kBaselineTieTolerance = 1e-7;

// Returns `user_values` for each viewer of `log`.
Buffer<float> gather_viewer_values(const evaluation::FoldedEvents& log,
                                   const Buffer<float>& user_values, const Context& context) {
  Buffer<float> values(log.viewers.items.size());
  for_each_index(context, make_even_blocks(std::ssize(values)),
                 [&](Index i) { values[i] = user_values[log.viewers.items[i].user]; });
  return values;
}

// Returns, by fold, the within-ad covariance of `values` with clicks per unit of offset.
std::vector<double> compute_click_covariances(const evaluation::FoldedEvents& log,
                                              const Buffer<float>& values) {
  std::vector<double> covariances(log.fold_count);
  for (const Index group : make_interruptible_range(log.viewers.size())) {
    double offset_sum = 0;
    double offset_product = 0;
    double click_product = 0;
    for (Index i = log.viewers.offsets[group]; i < log.viewers.offsets[group + 1]; ++i) {
      offset_sum += log.get_offset(i);
      offset_product += values[i] * log.get_offset(i);
      click_product += double{values[i]} * log.viewers.items[i].clicks;
    }
    if (offset_sum == 0) continue;
    covariances[group % log.fold_count] +=
        click_product - log.totals[group].clicks * offset_product / offset_sum;
  }
  return covariances;
}

}  // namespace

HeldOutRanking rank_by_activity(const evaluation::FoldedEvents& log, const audience::Corpus& corpus,
                                const Context& context) {
  Buffer<float> activities(corpus.documents.size());
  for_each_index(context, corpus.documents.make_blocks(), [&](Index user) {
    double total = 0;
    for (const audience::TokenCount entry : corpus.documents[user]) total += entry.count;
    activities[user] = static_cast<float>(std::log1p(total));
  });
  Buffer<float> values = gather_viewer_values(log, activities, context);
  const std::vector<double> covariances = compute_click_covariances(log, values);
  HeldOutRanking ranking(log, context);
  bool is_negated = false;
  for (Index fold = 0; fold < log.fold_count; ++fold) {
    double training_covariance = 0;
    for (Index other = 0; other < log.fold_count; ++other) {
      if (other != fold) training_covariance += covariances[other];
    }
    if (is_negated != (training_covariance < 0)) {
      for (float& value : values) value = -value;
      is_negated = !is_negated;
    }
    ranking.rank_by_scores(fold, values, kBaselineTieTolerance, context);
  }
  return ranking;
}

HeldOutRanking rank_by_past_ctr(const evaluation::FoldedEvents& log, const HistoryEncoder& history,
                                const Context& context) {
  Buffer<float> past_ctrs(log.user_folds.size());
  for_each_index(context, make_even_blocks(std::ssize(past_ctrs)),
                 [&](Index user) { past_ctrs[user] = history.compute_past_ctr(user); });
  const Buffer<float> values = gather_viewer_values(log, past_ctrs, context);
  HeldOutRanking ranking(log, context);
  for (Index fold = 0; fold < log.fold_count; ++fold) {
    ranking.rank_by_scores(fold, values, kBaselineTieTolerance, context);
  }
  return ranking;
}

}  // namespace adsegment::targeting
