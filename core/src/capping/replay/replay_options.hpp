#pragma once

#include <optional>
#include <string>

#include "capping/replay/prices.hpp"
#include "capping/response/campaign_start.hpp"
#include "capping/response/response_model.hpp"
#include "capping/window/counting.hpp"

namespace adsegment::capping {

// The inputs of a replay other than the impressions and the caps. Common to all partitions of a
// log.
struct ReplayOptions {
  static constexpr double kNoSplit = -kNoCap;

  CountingOptions counting;
  CampaignPrices prices;
  // Caps come into force at this time. Earlier impressions are served as logged, count toward caps
  // and are not scored.
  double split = kNoSplit;
  EarlierViewModel earlier_views;
  ResponseModel click_model;
  ResponseModel cost_model;
  // SamplingRates::clicked_pair_rate of the sample on which `click_model` was fitted.
  double clicked_pair_rate = 0;
  // Of all clicks in the log.
  ValueMoments click_values;
  // Sentences that qualify every result of the replay.
  Strings notes;

  // Returns whether a served impression can have another exposure number or gap than it had in the
  // log. Clicks and costs are then weighted by the ratio of the modelled rates.
  bool is_reweighted() const { return !counting.serves_prefix() || earlier_views.is_active(); }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("counting", self.counting);
    visit("prices", self.prices);
    visit("split", self.split);
    visit("earlier_views", self.earlier_views);
    visit("click_model", self.click_model);
    visit("cost_model", self.cost_model);
    visit("clicked_pair_rate", self.clicked_pair_rate);
    visit("click_values", self.click_values);
  }
};

// Fits the models that a replay of `log` needs.
ReplayOptions make_replay_options(const PartitionedLog& log, const CountingOptions& counting,
                                  const CampaignPrices& prices, const CampaignStarts& starts,
                                  double split, const Context& context);

// Shows each of `options.notes` to the user.
void show_notes(const ReplayOptions& options, const Context& context);

}  // namespace adsegment::capping
