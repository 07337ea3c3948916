#include "capping/replay/replay_options.hpp"

#include <algorithm>

#include "capping/replay/notes.hpp"
#include "capping/response/delivery.hpp"

namespace adsegment::capping {

ReplayOptions make_replay_options(const PartitionedLog& log, const CountingOptions& counting,
                                  const CampaignPrices& prices, const CampaignStarts& starts,
                                  double split, const Context& context) {
  const Context step = context.make_subcontext(0);
  const LogSummary& summary = log.summary;
  const LogStatistics statistics =
      compute_log_statistics(log, prices, !std::holds_alternative<std::monostate>(starts), step);
  ReplayOptions options;
  options.counting = counting;
  options.prices = prices;
  options.split = split;
  options.click_values = statistics.sums.click_values;
  options.earlier_views =
      EarlierViewModel(log, compute_unlogged_ratios(starts, summary, statistics, step), step);
  options.notes = describe_unmatched_clicks(summary);

  if (options.is_reweighted()) {
    const ResponseSample sample =
        sample_pairs(log, statistics, prices, options.earlier_views, step);
    const DeliveryCheck delivery = check_delivery(sample, {summary.first_time, summary.last_time});
    options.clicked_pair_rate = sample.rates.clicked_pair_rate;
    if (summary.click_count > 0) {
      options.click_model =
          fit_response_model(sample, Response::kClicks, !delivery.depends_on_clicks, summary, step);
    }
    if (!sample.costs.empty()) {
      options.cost_model = fit_response_model(sample, Response::kCosts, true, summary, step);
    }
    if (delivery.depends_on_clicks) options.notes.push_back(describe_delivery(delivery.ratio));
  }
  for (const std::string& note : describe_logged_caps(statistics)) options.notes.push_back(note);
  if (options.earlier_views.is_active()) options.notes.emplace_back(kImputationNote);
  return options;
}

void show_notes(const ReplayOptions& options, const Context& context) {
  for (const std::string& note : options.notes) context.show_message(note);
}

}  // namespace adsegment::capping
