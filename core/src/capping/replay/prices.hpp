#pragma once

#include <optional>
#include <string>
#include <variant>

#include "adsegment/capping/replay_options.hpp"
#include "capping/log/partitioned_log.hpp"

namespace adsegment::capping {

// The argument `cpm` or `click_value`: omitted, a scalar, or a table by campaign.
struct PriceList {
  std::string name;
  Price argument;

  bool is_specified() const { return argument.index() != 0; }
  bool is_by_campaign() const { return std::holds_alternative<Frame>(argument); }
  // Returns the price of each of `campaigns`, or NaN if the argument was omitted. Throws InputError
  // if a table lacks one of `campaigns`.
  std::vector<double> get_prices(const Dictionary& campaigns, const Context& context) const;
};

struct PriceLists {
  PriceList cpm;
  PriceList click_value;
};

// The price lists, resolved for every campaign of a log.
struct CampaignPrices {
  Dictionary campaigns;
  std::vector<double> cpms;
  std::vector<double> click_values;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("campaigns", self.campaigns);
    visit("cpms", self.cpms);
    visit("click_values", self.click_values);
  }
};

// Returns whether every row of the log has a row-level price or a price in `lists`.
bool has_all_prices(const LogSummary& summary, const PriceLists& lists);

// Returns the prices in `lists`, with NaN for a list that was omitted.
CampaignPrices read_campaign_prices(const LogSummary& summary, const PriceLists& lists,
                                    const Context& context);

// Like read_campaign_prices(), but throws InputError if a row of the log has neither a row-level
// price nor a price in `lists`.
CampaignPrices resolve_campaign_prices(const LogSummary& summary, const PriceLists& lists,
                                       const Context& context);

// Impression costs and click values: the row-level price if present, otherwise the campaign's
// price.
class Prices {
 public:
  Prices(const ImpressionLog& log, const CampaignPrices& campaign_prices);

  double get_cost(Index row, Code campaign) const {
    return get_price_or_default(costs_, row, campaign_costs_[campaign]);
  }
  double get_value(Index row, Code campaign) const {
    return get_price_or_default(values_, row, campaign_values_[campaign]);
  }
  // Returns the value of a click that has none of its own, or NaN if there is none.
  double get_campaign_value(Code campaign) const { return campaign_values_[campaign]; }
  double sum_costs(Block rows, Code campaign) const {
    if (costs_.empty())
      return campaign_costs_[campaign] * static_cast<double>(rows.end - rows.begin);
    double sum = 0;
    for (Index row = rows.begin; row < rows.end; ++row) sum += get_cost(row, campaign);
    return sum;
  }

 private:
  static double get_price_or_default(const Array<double>& row_prices, Index row, double fallback) {
    return row_prices.empty() || is_missing(row_prices[row]) ? fallback : row_prices[row];
  }

  Array<double> costs_;
  Array<double> values_;
  std::vector<double> campaign_costs_;
  std::vector<double> campaign_values_;
};

constexpr double kImpressionsPerCpm = 1'000;

// `column` is the name of the input column that can replace `list`.
[[noreturn]] void throw_missing_price(const PriceList& list, const std::string& column);
void report_unused_prices(const PriceList& list, const std::string& column, const Context& context);
// Reports to the host each of `lists` that is unused because the log has complete row-level prices.
void report_unused_prices(const PriceLists& lists, const LogSummary& summary,
                          const Context& context);

}  // namespace adsegment::capping
