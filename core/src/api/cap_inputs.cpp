#include "api/cap_inputs.hpp"

#include "adsegment/common/error.hpp"
#include "api/inputs.hpp"
#include "capping/log/segments.hpp"
#include "capping/log/split.hpp"
#include "table/reader.hpp"

namespace adsegment::api {

capping::PartitionedLog prepare_log(const ImpressionLog& log, const CapInputOptions& input,
                                    const Context& context) {
  if (input.segments)
    return capping::add_segment_feature(log.get_state(), *input.segments, input.columns, context);
  TableReader::validate_column_map(input.columns, {});
  return log.get_state();
}

capping::PriceLists make_price_lists(const PriceOptions& prices) {
  return {{"cpm", prices.cpm}, {"click_value", prices.click_value}};
}

capping::PriceLists make_log_price_lists(const PriceOptions& prices,
                                         const capping::LogSummary& summary,
                                         const Context& context) {
  capping::PriceLists lists = make_price_lists(prices);
  capping::report_unused_prices(lists, summary, context);
  return lists;
}

capping::CampaignStarts make_campaign_starts(const CampaignStart& start) {
  if (const auto* time = std::get_if<TimePoint>(&start))
    return make_scalar_field("campaign_start", time->column);
  if (const auto* table = std::get_if<Frame>(&start)) return *table;
  return {};
}

double read_split(const TimePoint& split, const capping::LogSummary& summary,
                  const Context& context) {
  return capping::read_split_time(make_scalar_field("split", split.column), summary, context);
}

double read_comparison_split(const std::optional<TimePoint>& split,
                             const capping::LogSummary& summary, const Context& context) {
  if (split) return read_split(*split, summary, context);
  if (summary.first_time == summary.last_time) {
    throw InputError(
        "All impressions have the same time, so none is left to test caps on. "
        "Check the column \"time\".");
  }
  return summary.last_time - (summary.last_time - summary.first_time) / 3;
}

}  // namespace adsegment::api
