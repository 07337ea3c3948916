#include "capping/response/log_statistics.hpp"

#include <algorithm>

namespace adsegment::capping {
namespace {

bool has_varying_cost(const Prices& prices, Block rows, Code campaign) {
  const double first_cost = prices.get_cost(rows.begin, campaign);
  for (Index row = rows.begin + 1; row < rows.end; ++row) {
    // The comparison is false for a missing cost.
    if (std::abs(prices.get_cost(row, campaign) - first_cost) > 0) return true;
  }
  return false;
}

void add_pair(LogStatistics::Sums& sums, CampaignStatistics& statistics, const ImpressionLog& log,
              const Prices& prices, Index pair) {
  const Block rows = log.get_row_range(pair);
  const Code campaign = log.pairs.items[pair];
  const std::uint8_t* outcomes = log.outcomes.items.data();
  Index view_count = 0;
  bool has_click = false;
  for (Index row = rows.begin; row < rows.end; ++row) {
    view_count += outcomes[row] >= kViewed ? 1 : 0;
    if (outcomes[row] != kClicked) continue;
    has_click = true;
    sums.click_values.add_value(prices.get_value(row, campaign));
  }
  const Index model_row_count = std::min(rows.end - rows.begin, kMaxModelRowsPerPair);
  sums.model_row_count += model_row_count;
  if (has_click) sums.clicked_model_row_count += model_row_count;
  if (!log.costs.empty() && has_varying_cost(prices, rows, campaign)) {
    ++sums.varying_cost_pair_count;
  }
  statistics.impressions.add_pair(rows.end - rows.begin);
  statistics.views.add_pair(view_count);
}

LogStatistics compute_partition_statistics(const ImpressionLog& log,
                                           const CampaignPrices& campaign_prices, bool needs_times,
                                           const Context& context) {
  using Campaigns = partition::ElementwiseSum<CampaignStatistics>;
  const Prices prices(log, campaign_prices);
  const std::vector<Code> campaign_codes = campaign_prices.campaigns.find_codes(log.campaigns);
  const auto make_campaigns = [&] {
    return Campaigns{std::vector<CampaignStatistics>(campaign_prices.campaigns.size())};
  };
  // Campaign statistics are integer sums and extrema, so the merge order does not matter.
  PerWorker<Campaigns> worker_campaigns(context, make_campaigns);
  const auto sum_block = [&](Block pairs, int worker) {
    std::vector<CampaignStatistics>& campaigns = worker_campaigns[worker].elements;
    LogStatistics::Sums sums;
    for (Index pair = pairs.begin; pair < pairs.end; ++pair) {
      CampaignStatistics& campaign = campaigns[campaign_codes[log.pairs.items[pair]]];
      add_pair(sums, campaign, log, prices, pair);
      if (!needs_times) continue;
      campaign.first_time = std::min(campaign.first_time, log.times[log.get_row_range(pair).begin]);
      campaign.last_time = std::max(campaign.last_time, log.times[log.get_row_range(pair).end - 1]);
    }
    return sums;
  };
  LogStatistics statistics{make_campaigns(),
                           sum_blocks(context, log.outcomes.make_blocks(), sum_block)};
  worker_campaigns.for_each_value([&](const Campaigns& sum) { statistics.campaigns += sum; });
  return statistics;
}

}  // namespace

CampaignStatistics& CampaignStatistics::operator+=(const CampaignStatistics& other) {
  first_time = std::min(first_time, other.first_time);
  last_time = std::max(last_time, other.last_time);
  impressions += other.impressions;
  views += other.views;
  return *this;
}

LogStatistics::Sums& LogStatistics::Sums::operator+=(const Sums& other) {
  model_row_count += other.model_row_count;
  clicked_model_row_count += other.clicked_model_row_count;
  varying_cost_pair_count += other.varying_cost_pair_count;
  click_values += other.click_values;
  return *this;
}

LogStatistics compute_log_statistics(const PartitionedLog& log, const CampaignPrices& prices,
                                     bool needs_times, const Context& context) {
  return partition::reduce_partitions<"capping.compute_partition_statistics",
                                      compute_partition_statistics>(context, log.partitions, prices,
                                                                    needs_times);
}

}  // namespace adsegment::capping
