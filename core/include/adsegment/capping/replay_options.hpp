#pragma once

#include <optional>
#include <variant>

#include "adsegment/capping/counting_options.hpp"
#include "adsegment/capping/log_options.hpp"

namespace adsegment {

// Unset, one price for all campaigns, or a table with the column "campaign" and a column named
// after the option.
using Price = std::variant<std::monostate, double, Frame>;

// The log's columns "cost" and "value" take precedence. A price is required only for the rows in
// which its column is missing.
struct PriceOptions {
  // The cost of 1,000 impressions.
  Price cpm = {};
  // The revenue from one click.
  Price click_value = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("cpm", self.cpm, NumberRange{0, kMaxCount});
    visit("click_value", self.click_value, NumberRange{0, kMaxCount});
  }
};

// The start of campaigns that ran before the log began, whose earlier views are then imputed.
// Unset, one time for all campaigns, or a table with the columns "campaign" and "campaign_start".
using CampaignStart = std::variant<std::monostate, TimePoint, Frame>;

struct CapReplayOptions {
  PriceOptions prices = {};
  // The features to group the result by.
  Strings by = {};
  // Caps come into force at this time. Earlier impressions are served as logged, count toward caps
  // and are not scored.
  std::optional<TimePoint> split = {};
  ExplicitCountingOptions counting = {};
  CapInputOptions input = {};
  CampaignStart campaign_start = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit(self.prices);
    visit("by", self.by, NameList{});
    visit("split", self.split);
    visit(self.counting);
    visit(self.input);
    visit("campaign_start", self.campaign_start);
  }
};

}  // namespace adsegment
