#include "capping/model/training_basis.hpp"

#include <algorithm>
#include <cmath>

#include "capping/model/bins.hpp"
#include "capping/model/rate_model.hpp"
#include "capping/replay/replay_context.hpp"

namespace adsegment::capping {
namespace {

// Additive over users.
struct CampaignActivity {
  PeakCounts peaks;
  // By bin of a pair's impression count: the clicks, and the sum of the relative click rates.
  partition::ElementwiseSum<RateCell> cells;

  CampaignActivity& operator+=(const CampaignActivity& other) {
    peaks += other.peaks;
    cells += other.cells;
    return *this;
  }

  void add_pair(const ReplayContext& replay, Index pair, bool needs_cells) {
    const ImpressionLog& log = replay.get_log();
    const Code campaign = replay.get_campaign(pair);
    const Imputations imputations = needs_cells ? replay.impute_views(pair) : Imputations();
    const PairStart start{0, imputations.view_counts[imputations.count / 2], 0};
    Index peak_count = 0;
    RateCell cell;
    double last_view_time = -kNoCap;
    replay.counter.for_each_impression(pair, start, [&](const ImpressionState& state) {
      peak_count = std::max(peak_count, state.running_count);
      if (!needs_cells) return;
      const double time = log.times[state.row];
      cell += {replay.click_rates.get_rate(campaign, state.exposure,
                                           get_gap_level(time - last_view_time)),
               state.outcome == kClicked ? 1.0 : 0.0};
      last_view_time = state.outcome >= kViewed ? time : last_view_time;
    });
    peaks.add_pair(peak_count);
    if (!needs_cells) return;
    const Index bin = get_bin_index(std::ssize(log.outcomes[pair]));
    if (bin >= std::ssize(cells.elements)) cells.elements.resize(bin + 1);
    cells.elements[bin] += cell;
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("peaks", self.peaks);
    visit("cells", self.cells);
  }
};

bool needs_activity_rates(const ReplayOptions& options) {
  return !options.counting.serves_prefix() && options.click_model.is_fitted &&
         options.click_model.is_within_pairs;
}

KeyedSums<CampaignActivity> sum_partition_activity(const ImpressionLog& log,
                                                   const Encodings& encodings,
                                                   const ReplayOptions& options,
                                                   const Context& context) {
  const ReplayContext replay(log, options, context);
  const Profiles campaigns = find_profiles(log, encodings, context);
  const bool needs_cells = needs_activity_rates(options);
  const auto add_user = [&](CampaignActivity& sum, std::span<const Code> pairs, int /*worker*/) {
    for (const Code pair : pairs) sum.add_pair(replay, pair, needs_cells);
  };
  return {campaigns.keys,
          sum_over_users<CampaignActivity>(replay, campaigns.grouping, context, add_user)};
}

}  // namespace

TrainingBasis make_training_basis(const PartitionedLog& log, ReplayOptions options,
                                  const Context& context) {
  const Context step = context.make_subcontext(0);
  const Encodings encodings = fit_encodings(log, {"campaign"}, 1, step);
  // There is one sum per category of the encoding, in the order of the categories.
  const KeyedSums<CampaignActivity> campaigns =
      partition::reduce_partitions<"capping.sum_partition_activity", sum_partition_activity>(
          step, log.partitions, encodings, options);
  std::vector<PeakCounts> peaks;
  std::vector<Index> offsets{0};
  std::vector<RateCell> cells;
  for (const CampaignActivity& campaign : campaigns.sums) {
    peaks.push_back(campaign.peaks);
    cells.insert(cells.end(), campaign.cells.elements.begin(), campaign.cells.elements.end());
    offsets.push_back(std::ssize(cells));
  }
  TrainingBasis basis{std::move(options), encodings[0], find_cap_support(peaks), {}};
  basis.support.campaign_max_caps.resize(encodings[0].size(), basis.support.max_cap);
  basis.support.campaign_max_counts.resize(encodings[0].size(), basis.support.max_cap);
  if (!needs_activity_rates(basis.options)) return basis;
  const RateModel model = fit_rate_model({std::move(offsets), std::move(cells)},
                                         make_factors(campaigns.keys, encodings), step);
  for (const double log_rate : model.base_log_rates) {
    basis.activity_rates.push_back(std::exp(log_rate - model.base_log_rates[0]));
  }
  return basis;
}

}  // namespace adsegment::capping
