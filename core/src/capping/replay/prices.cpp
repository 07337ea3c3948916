#include "capping/replay/prices.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "table/reader.hpp"

namespace adsegment::capping {
namespace {

struct PriceTable {
  Field campaigns;
  Array<double> prices;
};

// Reads `frame` as a table with one row per campaign, or as a mapping from campaign name to price.
PriceTable read_price_table(const std::string& name, const Frame& frame, const Context& context) {
  const std::string argument_label = "`" + name + "`";
  const TableReader table(argument_label, frame, {"campaign", name});
  if (table.has_column("campaign") || frame.source) {
    return {table.read_required_field("campaign"),
            read_amounts(table.read_required_field(name), context)};
  }
  std::vector<double> prices;
  for (Index i = 0; i < std::ssize(frame.names); ++i) {
    const Field price{frame.fetch_column(i),
                      argument_label + ", campaign " + quote_text(frame.names[i]),
                      [](Index /*row*/) { return std::string(); }};
    if (price.size() != 1) {
      throw InputError(argument_label + " must have the columns \"campaign\" and " +
                       quote_text(name) + ", or give one number for each campaign's name.");
    }
    prices.push_back(read_amounts(price, context)[0]);
  }
  return {{frame.names, argument_label, {}}, std::move(prices)};
}

}  // namespace

void report_unused_prices(const PriceList& list, const std::string& column,
                          const Context& context) {
  context.show_message("`" + list.name + "` is not used: the column " + quote_text(column) +
                       " overrides it.");
}

void throw_missing_price(const PriceList& list, const std::string& column) {
  throw InputError("`" + list.name + "` is missing. Give one number, a table by campaign, or a " +
                   "column " + quote_text(column) + " with no missing values.");
}

std::vector<double> PriceList::get_prices(const Dictionary& campaigns,
                                          const Context& context) const {
  const auto* scalar = std::get_if<double>(&argument);
  std::vector<double> prices(campaigns.size(), scalar != nullptr ? *scalar : kMissing);
  if (!is_by_campaign()) return prices;

  const PriceTable price_table = read_price_table(name, std::get<Frame>(argument), context);
  Ids ids = read_complete_ids(price_table.campaigns, context);
  ids.recode(campaigns, context);
  for (Index row = 0; row < price_table.prices.size(); ++row) {
    if (ids.codes[row] < 0) continue;
    const double previous_price = std::exchange(prices[ids.codes[row]], price_table.prices[row]);
    if (!is_missing(previous_price) && previous_price != price_table.prices[row]) {
      price_table.campaigns.throw_row_error(row,
                                            "the campaign already has another price. Keep one.");
    }
  }
  for (Index campaign = 0; campaign < campaigns.size(); ++campaign) {
    if (!is_missing(prices[campaign])) continue;
    throw InputError("`" + name + "` has no price for campaign " +
                     quote_text(campaigns.format_id(campaign)) + ". Give one for every campaign.");
  }
  return prices;
}

bool has_all_prices(const LogSummary& summary, const PriceLists& lists) {
  return (lists.cpm.is_specified() || !summary.has_missing_costs) &&
         (lists.click_value.is_specified() || !summary.has_missing_values);
}

CampaignPrices read_campaign_prices(const LogSummary& summary, const PriceLists& lists,
                                    const Context& context) {
  return {summary.campaigns, lists.cpm.get_prices(summary.campaigns, context),
          lists.click_value.get_prices(summary.campaigns, context)};
}

CampaignPrices resolve_campaign_prices(const LogSummary& summary, const PriceLists& lists,
                                       const Context& context) {
  CampaignPrices prices = read_campaign_prices(summary, lists, context);
  if (!lists.cpm.is_specified() && summary.has_missing_costs)
    throw_missing_price(lists.cpm, "cost");
  if (!lists.click_value.is_specified() && summary.has_missing_values)
    throw_missing_price(lists.click_value, "value");
  return prices;
}

Prices::Prices(const ImpressionLog& log, const CampaignPrices& campaign_prices)
    : costs_(log.costs), values_(log.values) {
  for (const Code campaign : campaign_prices.campaigns.find_codes(log.campaigns)) {
    if (campaign == kNoCode)
      Validator(PartitionedLog::kKind)
          .throw_error("facts.campaigns", "lacks a campaign that has impressions");
    campaign_costs_.push_back(campaign_prices.cpms[campaign] / kImpressionsPerCpm);
    campaign_values_.push_back(campaign_prices.click_values[campaign]);
  }
}

void report_unused_prices(const PriceLists& lists, const LogSummary& summary,
                          const Context& context) {
  if (lists.cpm.is_specified() && !summary.has_missing_costs)
    report_unused_prices(lists.cpm, "cost", context);
  if (lists.click_value.is_specified() && !summary.has_missing_values) {
    report_unused_prices(lists.click_value, "value", context);
  }
}

}  // namespace adsegment::capping
