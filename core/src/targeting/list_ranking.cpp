#include "targeting/list_ranking.hpp"

#include <algorithm>
#include <numeric>

#include "adsegment/common/interrupt.hpp"
#include "evaluation/count_cells.hpp"
#include "stats/gamma_poisson.hpp"

namespace adsegment::targeting {
namespace {

// The strength, in effective users, of the priors on how an ad's impressions divide among tiers.
constexpr double kTierShareStrength = 16;

using TierValues = std::array<double, kTierCount>;

double sum_values(const TierValues& values) { return std::reduce(values.begin(), values.end()); }

Index sum_training_clicks(std::span<const evaluation::Cell> cells) {
  Index clicks = 0;
  for (const evaluation::Cell& cell : cells) clicks += cell.training.clicks;
  return clicks;
}

double compute_posterior_mean(double strength, Index clicks, double expected_clicks) {
  return (strength + static_cast<double>(clicks)) / (strength + expected_clicks);
}

}  // namespace

template <class Visit>
void ListRanker::for_each_segment(Index ad, const Visit& visit) const {
  const std::span<const evaluation::Cell> cells = list_cells_[ad];
  double weighted_offset = 0;
  for (const evaluation::Cell& cell : cells) {
    weighted_offset += cell.get_offset() * ratios_[cell.segment];
  }
  const double ad_rate =
      weighted_offset > 0 ? static_cast<double>(sum_training_clicks(cells)) / weighted_offset : 0;
  for (Index begin = 0, end = 0; begin < std::ssize(cells); begin = end) {
    TierValues expected_clicks{};
    const Index segment = cells[begin].segment / kTierCount;
    for (; end < std::ssize(cells) && cells[end].segment / kTierCount == segment; ++end) {
      expected_clicks[end - begin] =
          ad_rate * cells[end].get_offset() * ratios_[cells[end].segment];
    }
    visit(cells.subspan(begin, end - begin), expected_clicks);
  }
}

ListRanker::ListRanker(const evaluation::FoldedEvents& log, Index held_out_fold, Index k,
                       const Array<lda::Label>& segments, const TierFit& tiers,
                       const Context& context)
    : segment_cells_(evaluation::count_cells(log, segments, k, held_out_fold, context)),
      list_cells_(evaluation::count_cells(log, tiers.lists, get_list_index(k, kTierCount - 1),
                                          held_out_fold, context)),
      segment_shares_(evaluation::fit_prior(segment_cells_, log.blocks, k, context).shares),
      ratios_(tiers.predicted_rates),
      tier_shares_(ratios_.size()) {
  for (const evaluation::Cell& cell : make_interruptible_range(list_cells_.items)) {
    tier_shares_[cell.segment] += static_cast<double>(cell.training.impressions);
  }
  for (auto first = tier_shares_.begin(); first != tier_shares_.end(); first += kTierCount) {
    const double total = std::max(std::reduce(first, first + kTierCount), 1.0);
    std::for_each(first, first + kTierCount, [&](double& share) { share /= total; });
  }
  fit_list_ratios();
  fit_strengths();
}

void ListRanker::fit_list_ratios() {
  std::vector<Index> observed(ratios_.size());
  std::vector<double> expected(ratios_.size());
  for (const Index ad : make_interruptible_range(list_cells_.size())) {
    for_each_segment(ad, [&](std::span<const evaluation::Cell> cells, const TierValues& means) {
      for (Index i = 0; i < std::ssize(cells); ++i) {
        observed[cells[i].segment] += cells[i].training.clicks;
        expected[cells[i].segment] += means[i];
      }
    });
  }
  stats::GammaPoisson lists;
  for (Index list = 0; list < std::ssize(ratios_); ++list)
    lists.add(observed[list], expected[list]);
  const double strength = lists.estimate_shape();
  for (Index list = 0; list < std::ssize(ratios_); ++list) {
    ratios_[list] *= compute_posterior_mean(strength, observed[list], expected[list]);
  }
}

void ListRanker::fit_strengths() {
  stats::GammaPoisson segments;
  for (const Index ad : make_interruptible_range(list_cells_.size())) {
    for_each_segment(ad, [&](std::span<const evaluation::Cell> cells, const TierValues& means) {
      segments.add(sum_training_clicks(cells), sum_values(means));
    });
  }
  segment_strength_ = segments.estimate_shape();
  stats::GammaPoisson lists;
  for (const Index ad : make_interruptible_range(list_cells_.size())) {
    for_each_segment(ad, [&](std::span<const evaluation::Cell> cells, const TierValues& means) {
      const double ratio =
          compute_posterior_mean(segment_strength_, sum_training_clicks(cells), sum_values(means));
      for (Index i = 0; i < std::ssize(cells); ++i) {
        lists.add(cells[i].training.clicks, ratio * means[i]);
      }
    });
  }
  list_strength_ = lists.estimate_shape();
}

void ListRanker::predict_shares(Index ad, std::vector<RankedList>& lists) const {
  const std::span<const evaluation::Cell> cells = segment_cells_[ad];
  const evaluation::AdTotals totals = evaluation::compute_training_totals(cells);
  std::vector<double> cell_shares;
  const double scale = segment_shares_.predict(cells, totals, cell_shares);
  std::vector<double> shares = segment_shares_.impression_shares;
  for (double& share : shares) share *= scale;
  const auto count_effective_users = [&](const evaluation::Counts& counts) {
    return static_cast<double>(counts.impressions) * totals.users_per_impression;
  };
  // The ad's overall preference for each tier: observed over expected effective users.
  TierValues observed{};
  TierValues expected{};
  for (Index i = 0; i < std::ssize(cells); ++i) {
    shares[cells[i].segment] = cell_shares[i];
    for (Index tier = 0; tier < kTierCount; ++tier) {
      const Index list = get_list_index(cells[i].segment, tier);
      observed[tier] += count_effective_users(lists[list].counts);
      expected[tier] += count_effective_users(cells[i].training) * tier_shares_[list];
    }
  }
  TierValues preferences;
  std::ranges::transform(observed, expected, preferences.begin(), [](double count, double mean) {
    return (count + kTierShareStrength / kTierCount) / (mean + kTierShareStrength / kTierCount);
  });
  for (Index segment = 0; segment < std::ssize(shares); ++segment) {
    if (shares[segment] <= 0) continue;
    const Index first_list = get_list_index(segment, 0);
    TierValues parts;
    std::transform(preferences.begin(), preferences.end(), &tier_shares_[first_list], parts.begin(),
                   std::multiplies<>());
    const double prior_scale = kTierShareStrength / sum_values(parts);
    for (Index tier = 0; tier < kTierCount; ++tier) {
      parts[tier] =
          parts[tier] * prior_scale + count_effective_users(lists[first_list + tier].counts);
    }
    const double share_scale = shares[segment] / sum_values(parts);
    for (Index tier = 0; tier < kTierCount; ++tier) {
      lists[first_list + tier].interval.share = static_cast<float>(parts[tier] * share_scale);
    }
  }
}

std::vector<RankedList> ListRanker::rank_lists(Index ad) const {
  std::vector<RankedList> lists(ratios_.size());
  for (Index list = 0; list < std::ssize(lists); ++list) lists[list].ratio = ratios_[list];
  for_each_segment(ad, [&](std::span<const evaluation::Cell> cells, const TierValues& means) {
    const double ratio =
        compute_posterior_mean(segment_strength_, sum_training_clicks(cells), sum_values(means));
    for (Index tier = 0; tier < kTierCount; ++tier) {
      lists[get_list_index(cells.front().segment / kTierCount, tier)].ratio *= ratio;
    }
    for (Index i = 0; i < std::ssize(cells); ++i) {
      RankedList& list = lists[cells[i].segment];
      list.counts = cells[i].training;
      list.ratio *= compute_posterior_mean(list_strength_, list.counts.clicks, ratio * means[i]);
    }
  });
  predict_shares(ad, lists);

  std::vector<std::pair<double, Index>> order(lists.size());
  double mean_ratio = 0;
  for (Index list = 0; list < std::ssize(lists); ++list) {
    order[list] = {-lists[list].ratio, list};
    mean_ratio += lists[list].ratio * lists[list].interval.share;
  }
  std::ranges::sort(order);
  double start = 0;
  for (const auto& [key, list] : order) {
    if (mean_ratio > 0) lists[list].ratio /= mean_ratio;
    lists[list].interval.start = static_cast<float>(start);
    start += lists[list].interval.share;
  }
  return lists;
}

}  // namespace adsegment::targeting
