#include "capping/response/campaign_start.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "table/reader.hpp"

namespace adsegment::capping {
namespace {

constexpr const char* kLabel = "`campaign_start`";
// A date is read as midnight UTC, so a campaign in another time zone may begin up to a day earlier.
constexpr double kStartTolerance = kSecondsPerDay;

struct StartTable {
  Field campaigns;
  Array<double> times;
};

StartTable read_start_table(const Frame& frame, const Context& context) {
  const TableReader table(kLabel, frame, {"campaign", "campaign_start"});
  if (table.has_column("campaign") || frame.source) {
    return {table.read_required_field("campaign"),
            read_comparable_times(table.read_required_field("campaign_start"), true, context)};
  }
  std::vector<double> times;
  for (Index i = 0; i < std::ssize(frame.names); ++i) {
    const Field time{frame.fetch_column(i), kLabel + (", campaign " + quote_text(frame.names[i])),
                     [](Index /*row*/) { return std::string(); }};
    if (time.size() != 1) {
      throw InputError(
          R"(`campaign_start` must have the columns "campaign" and "campaign_start", or give one )"
          "time for each campaign's name.");
    }
    times.push_back(read_comparable_times(time, true, context)[0]);
  }
  return {{frame.names, kLabel, {}}, std::move(times)};
}

// Returns the start of each of `campaigns`, or NaN where `starts` has none.
std::vector<double> read_start_times(const CampaignStarts& starts, const Dictionary& campaigns,
                                     const Context& context) {
  const auto* common_start = std::get_if<Field>(&starts);
  std::vector<double> times(
      campaigns.size(),
      common_start != nullptr ? read_comparable_times(*common_start, true, context)[0] : kMissing);
  if (common_start != nullptr) return times;

  const StartTable table = read_start_table(std::get<Frame>(starts), context);
  Ids ids = read_complete_ids(table.campaigns, context);
  ids.recode(campaigns, context);
  for (Index row = 0; row < table.times.size(); ++row) {
    if (ids.codes[row] < 0) continue;
    const double previous_time = std::exchange(times[ids.codes[row]], table.times[row]);
    if (!is_missing(previous_time) && previous_time != table.times[row]) {
      table.campaigns.throw_row_error(row, "the campaign already has another start. Keep one.");
    }
  }
  if (std::all_of(times.begin(), times.end(), [](double time) { return is_missing(time); })) {
    throw InputError("`campaign_start` names no campaign of the log. Give ids such as " +
                     quote_text(campaigns.format_id(0)) + ", or one time for all campaigns.");
  }
  return times;
}

}  // namespace

std::vector<double> compute_unlogged_ratios(const CampaignStarts& starts, const LogSummary& summary,
                                            const LogStatistics& statistics,
                                            const Context& context) {
  std::vector<double> ratios(summary.campaigns.size());
  if (std::holds_alternative<std::monostate>(starts)) return ratios;
  if (!summary.times_are_instants) {
    throw InputError(
        "`campaign_start` needs dates or timestamps, and the log's times are plain numbers. "
        "Convert them, and make the log again.");
  }
  const std::vector<double> times = read_start_times(starts, summary.campaigns, context);
  for (Index code = 0; code < std::ssize(ratios); ++code) {
    const CampaignStatistics& campaign = statistics.campaigns.elements[code];
    if (times[code] > campaign.first_time + kStartTolerance) {
      throw InputError("`campaign_start` is " + format_timestamp(times[code]) + " for campaign " +
                       quote_text(summary.campaigns.format_id(code)) +
                       ", whose first impression is at " + format_timestamp(campaign.first_time) +
                       ". Give a time at or before that.");
    }
    // A gap of under an hour, or 1% of the logged time, is the wait for the first impression.
    const double logged_time = std::max(campaign.last_time - summary.first_time, kSecondsPerHour);
    const double unlogged_time = summary.first_time - times[code];
    if (campaign.views.get_max_count() > 0 &&
        unlogged_time > std::max(kSecondsPerHour, logged_time / 100)) {
      ratios[code] = unlogged_time / logged_time;
    }
  }
  return ratios;
}

}  // namespace adsegment::capping
