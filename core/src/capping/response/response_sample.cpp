#include "capping/response/response_sample.hpp"

#include <algorithm>
#include <tuple>

#include "adsegment/common/interrupt.hpp"
#include "common/hash.hpp"
#include "common/random.hpp"

namespace adsegment::capping {
namespace {

// The expected maximum row counts: of pairs sampled regardless of clicks, and of clicked pairs.
constexpr double kMaxSampledRows = 250'000;
constexpr double kMaxSampledClickedRows = 1'500'000;

ResponseSample sample_partition_pairs(const ImpressionLog& log, const SamplingRates& rates,
                                      const CampaignPrices& campaign_prices, bool includes_costs,
                                      const EarlierViewModel& earlier_views,
                                      const Context& context) {
  const Prices prices(log, campaign_prices);
  const std::vector<Code> campaign_codes = campaign_prices.campaigns.find_codes(log.campaigns);
  const double* times = log.times.data();
  const std::uint8_t* outcomes = log.outcomes.items.data();
  const auto add_pair = [&](ResponseSample& sample, Index user, Index pair, double position) {
    const auto [begin, pair_end] = log.get_row_range(pair);
    const Index end = std::min(pair_end, begin + kMaxModelRowsPerPair);
    const Index click_count = std::count(outcomes + begin, outcomes + end, kClicked);
    if (click_count == 0 && position >= rates.pair_rate) return;
    const Code campaign = log.pairs.items[pair];
    const Index offset = std::ssize(sample.times);
    sample.pairs.push_back({position,
                            campaign_codes[campaign],
                            {offset, offset + end - begin},
                            click_count,
                            earlier_views.impute_views(log, user, pair, campaign_codes[campaign])});
    sample.times.insert(sample.times.end(), times + begin, times + end);
    sample.outcomes.insert(sample.outcomes.end(), outcomes + begin, outcomes + end);
    for (Index row = begin; includes_costs && row < end; ++row) {
      sample.costs.push_back(prices.get_cost(row, campaign));
    }
  };
  return sum_blocks(context, log.make_user_blocks(), [&](Block users, int /*worker*/) {
    ResponseSample sample;
    for (Index user = users.begin; user < users.end; ++user) {
      const double position = get_sampling_position(log, user);
      if (position >= rates.clicked_pair_rate) continue;
      const Block pairs = log.get_pair_range(user);
      const std::uint8_t* user_end = outcomes + log.outcomes.offsets[pairs.end];
      if (position >= rates.pair_rate &&
          std::find(outcomes + log.outcomes.offsets[pairs.begin], user_end, kClicked) == user_end) {
        continue;
      }
      for (Index pair = pairs.begin; pair < pairs.end; ++pair) {
        add_pair(sample, user, pair, position);
      }
    }
    return sample;
  });
}

}  // namespace

double get_sampling_position(const ImpressionLog& log, Index user) {
  return RandomStream(salt_seed(log.users.hash_id(user), Salt::kResponseSample)).draw_uniform();
}

ResponseSample& ResponseSample::operator+=(const ResponseSample& other) {
  const Index offset = std::ssize(times);
  for (Pair pair : other.pairs) {
    pair.rows = {pair.rows.begin + offset, pair.rows.end + offset};
    pairs.push_back(pair);
  }
  times.insert(times.end(), other.times.begin(), other.times.end());
  outcomes.insert(outcomes.end(), other.outcomes.begin(), other.outcomes.end());
  costs.insert(costs.end(), other.costs.begin(), other.costs.end());
  return *this;
}

ResponseSample sample_pairs(const PartitionedLog& log, const LogStatistics& statistics,
                            const CampaignPrices& prices, const EarlierViewModel& earlier_views,
                            const Context& context) {
  const auto compute_rate = [](double max_row_count, Index row_count) {
    return max_row_count / std::max(max_row_count, static_cast<double>(row_count));
  };
  const LogStatistics::Sums& sums = statistics.sums;
  const SamplingRates rates{compute_rate(kMaxSampledRows, sums.model_row_count),
                            compute_rate(kMaxSampledClickedRows, sums.clicked_model_row_count)};
  const bool includes_costs = sums.varying_cost_pair_count > 0;
  ResponseSample sample =
      partition::reduce_partitions<"capping.sample_partition_pairs", sample_partition_pairs>(
          context, log.partitions, rates, prices, includes_costs, earlier_views);
  sample.rates = rates;
  sort_interruptibly(sample.pairs.begin(), sample.pairs.end(), [](const auto& a, const auto& b) {
    return std::tie(a.campaign, a.position) < std::tie(b.campaign, b.position);
  });
  return sample;
}

}  // namespace adsegment::capping
