#include "audience/strata.hpp"

#include <algorithm>
#include <unordered_set>

#include "common/ragged_builders.hpp"
#include "common/sequence.hpp"
#include "stats/gamma_poisson.hpp"

namespace adsegment::audience {
namespace {

constexpr int kProportionalFittingRounds = 10;
// Free impressions get this offset each, so that their clicks have a finite rate.
constexpr double kMinOffsetPerImpression = 0.01;

// Computes the keys of StratumIndex for the details of one partition.
class PairKeys {
 public:
  PairKeys(const Events& events, const StratumIndex& index)
      : events_(&events),
        ad_codes_(index.ads.find_codes(events.ads)),
        stratum_codes_(index.strata.find_codes(events.details.ids)),
        stratum_count_(index.strata.size()) {}

  Index compute_key(Index user, const ExposureDetail& detail) const {
    const Code ad = events_->by_user[user][detail.exposure_index].ad;
    return ad_codes_[ad] * stratum_count_ + stratum_codes_[detail.stratum];
  }

 private:
  const Events* events_;
  std::vector<Code> ad_codes_;
  std::vector<Code> stratum_codes_;
  Index stratum_count_;
};

struct KeySet {
  std::vector<Index> sorted_keys;

  KeySet& operator+=(const KeySet& other) {
    std::vector<Index> merged;
    std::ranges::set_union(sorted_keys, other.sorted_keys, std::back_inserter(merged));
    sorted_keys = std::move(merged);
    return *this;
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("keys", self.sorted_keys);
  }
};

KeySet collect_pair_keys(const Events& events, const StratumIndex& index,
                         const Context& /*context*/) {
  const PairKeys pair_keys(events, index);
  std::unordered_set<Index> keys;
  for (const Index user : make_interruptible_range(events.users.size())) {
    for (const ExposureDetail& detail : events.details[user]) {
      keys.insert(pair_keys.compute_key(user, detail));
    }
  }
  KeySet result{{keys.begin(), keys.end()}};
  sort_interruptibly(result.sorted_keys.begin(), result.sorted_keys.end());
  return result;
}

struct PairTotals {
  double impressions = 0;
  double clicks = 0;
  double cost = 0;

  PairTotals& operator+=(const PairTotals& other) {
    return *this = {impressions + other.impressions, clicks + other.clicks, cost + other.cost};
  }
};

partition::ElementwiseSum<PairTotals> sum_details_by_pair(const Events& events,
                                                          const StratumIndex& index,
                                                          const Context& context) {
  const Array<Code> pairs = index.find_pairs(events, context);
  partition::ElementwiseSum<PairTotals> totals{std::vector<PairTotals>(index.size())};
  for (const Index i : make_interruptible_range(pairs.size())) {
    const ExposureDetail& detail = events.details.by_user.items[i];
    totals.elements[pairs[i]] +=
        {static_cast<double>(detail.impressions), static_cast<double>(detail.clicks), detail.cost};
  }
  return totals;
}

// Returns each pair's click rate per unit of `sizes`, up to a factor for each ad.
std::vector<double> fit_relative_rates(const StratumIndex& index,
                                       const std::vector<PairTotals>& totals,
                                       const std::vector<double>& sizes) {
  std::vector<double> stratum_effects(index.strata.size(), 1);
  std::vector<double> expected_clicks(index.size());
  for (int round = 0;; ++round) {
    std::vector<double> ad_clicks(index.ads.size());
    std::vector<double> ad_sizes(index.ads.size());
    for (const Index pair : make_interruptible_range(index.size())) {
      expected_clicks[pair] = sizes[pair] * stratum_effects[index.get_stratum(pair)];
      ad_clicks[index.get_ad(pair)] += totals[pair].clicks;
      ad_sizes[index.get_ad(pair)] += expected_clicks[pair];
    }
    // One pseudo-click shrinks the effect of a rare stratum toward 1.
    std::vector<double> observed(index.strata.size(), 1);
    std::vector<double> expected(index.strata.size(), 1);
    for (Index pair = 0; pair < index.size(); ++pair) {
      if (sizes[pair] == 0) continue;
      const double ad_rate = ad_clicks[index.get_ad(pair)] / ad_sizes[index.get_ad(pair)];
      expected_clicks[pair] *= ad_rate;
      observed[index.get_stratum(pair)] += totals[pair].clicks;
      expected[index.get_stratum(pair)] += sizes[pair] * ad_rate;
    }
    if (round == kProportionalFittingRounds) break;
    std::ranges::transform(observed, expected, stratum_effects.begin(), std::divides<>());
  }
  stats::GammaPoisson interactions;
  for (Index pair = 0; pair < index.size(); ++pair) {
    interactions.add(static_cast<Index>(totals[pair].clicks), expected_clicks[pair]);
  }
  const double strength = interactions.estimate_shape();
  std::vector<double> rates(index.size());
  for (Index pair = 0; pair < index.size(); ++pair) {
    rates[pair] = stratum_effects[index.get_stratum(pair)] * (strength + totals[pair].clicks) /
                  (strength + expected_clicks[pair]);
  }
  return rates;
}

}  // namespace

Array<Code> StratumIndex::find_pairs(const Events& events, const Context& context) const {
  const PairKeys pair_keys(events, *this);
  const bool is_dense = size() == ads.size() * strata.size();
  const RaggedArray<ExposureDetail>& details = events.details.by_user;
  Buffer<Code> pairs(details.items.size());
  for_each_index(context, details.make_blocks(), [&](Index user) {
    for (Index i = details.offsets[user]; i < details.offsets[user + 1]; ++i) {
      const Index key = pair_keys.compute_key(user, details.items[i]);
      pairs[i] =
          static_cast<Code>(is_dense ? key : std::ranges::lower_bound(keys, key) - keys.begin());
    }
  });
  return pairs;
}

StratumIndex build_stratum_index(const partition::Partitioned<Events>& events,
                                 const EventSummary& summary, const Context& context) {
  StratumIndex index{summary.ads, summary.strata, {}};
  index.keys = index.strata.size() == 1
                   ? make_sequence<Index>(index.ads.size())
                   : partition::reduce_partitions<"audience.collect_pair_keys", collect_pair_keys>(
                         context, events, index)
                         .sorted_keys;
  return index;
}

Array<float> OffsetModel::compute_offsets(const Events& events, const Context& context) const {
  if (multipliers.empty()) return {};
  const Array<Code> pairs = index.find_pairs(events, context);
  const RaggedArray<ExposureDetail>& details = events.details.by_user;
  std::vector<float> offsets(events.by_user.items.size());
  for_each_index(context, details.make_blocks(), [&](Index user) {
    for (Index i = details.offsets[user]; i < details.offsets[user + 1]; ++i) {
      const ExposureDetail& detail = details.items[i];
      const double size = is_per_cost ? detail.cost : detail.impressions;
      offsets[events.by_user.offsets[user] + detail.exposure_index] += static_cast<float>(
          std::max(size * multipliers[pairs[i]], kMinOffsetPerImpression * detail.impressions));
    }
  });
  return offsets;
}

OffsetModel fit_offset_model(const partition::Partitioned<Events>& events, StratumIndex index,
                             bool is_per_cost, const Context& context) {
  if (!is_per_cost && index.strata.size() == 1) return {std::move(index), false, {}, {}};
  const std::vector<PairTotals> totals =
      partition::reduce_partitions<"audience.sum_details_by_pair", sum_details_by_pair>(
          context, events, index)
          .elements;
  std::vector<double> sizes(index.size());
  std::ranges::transform(totals, sizes.begin(),
                         is_per_cost ? &PairTotals::cost : &PairTotals::impressions);
  std::vector<double> multipliers = fit_relative_rates(index, totals, sizes);

  std::vector<PairTotals> by_ad(index.ads.size());
  std::vector<double> weighted_sizes(index.ads.size());
  PairTotals overall;
  for (Index pair = 0; pair < index.size(); ++pair) {
    by_ad[index.get_ad(pair)] += totals[pair];
    weighted_sizes[index.get_ad(pair)] += sizes[pair] * multipliers[pair];
    overall += totals[pair];
  }
  for (Index pair = 0; pair < index.size(); ++pair) {
    const Index ad = index.get_ad(pair);
    if (weighted_sizes[ad] > 0) multipliers[pair] *= by_ad[ad].impressions / weighted_sizes[ad];
  }
  std::vector<double> unit_costs(is_per_cost ? by_ad.size() : 0);
  for (Index ad = 0; ad < std::ssize(unit_costs); ++ad) {
    const PairTotals& priced = by_ad[ad].cost > 0 ? by_ad[ad] : overall;
    unit_costs[ad] = priced.cost / priced.impressions;
  }
  return {std::move(index), is_per_cost, std::move(multipliers), std::move(unit_costs)};
}

}  // namespace adsegment::audience
