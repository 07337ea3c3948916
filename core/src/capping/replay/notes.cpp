#include "capping/replay/notes.hpp"

#include <algorithm>
#include <cmath>

namespace adsegment::capping {

Index count_unmatched_clicks(const LogSummary& summary) {
  for (const audience::Removal& removal : summary.removed) {
    if (removal.rule == "click_without_impression") return removal.event_row_count;
  }
  return 0;
}

double compute_unmatched_share(Index matched_count, Index unmatched_count) {
  return static_cast<double>(unmatched_count) /
         static_cast<double>(std::max<Index>(1, matched_count + unmatched_count));
}

std::string format_unmatched_clicks(Index matched_count, Index unmatched_count) {
  return format_integer(unmatched_count) + " of " +
         format_count(matched_count + unmatched_count, "click") +
         (unmatched_count == 1 ? " matches" : " match") + " no impression";
}

Strings describe_unmatched_clicks(const LogSummary& summary) {
  const Index unmatched_count = count_unmatched_clicks(summary);
  if (compute_unmatched_share(summary.click_count, unmatched_count) < kMinReportedUnmatchedShare) {
    return {};
  }
  return {format_unmatched_clicks(summary.click_count, unmatched_count) +
          ", so revenue is understated and low caps are favoured."};
}

Strings describe_logged_caps(const LogStatistics& statistics) {
  std::vector<Index> caps;
  for (const CampaignStatistics& campaign : statistics.campaigns.elements) {
    auto cap = campaign.impressions.find_logged_cap();
    if (!cap) cap = campaign.views.find_logged_cap();
    if (cap) caps.push_back(*cap);
  }
  if (caps.empty()) return {};
  const auto [lowest, highest] = std::minmax_element(caps.begin(), caps.end());
  return {"The log appears to have been served under a lifetime cap (" + format_integer(*lowest) +
          (*lowest == *highest ? "" : " to " + format_integer(*highest)) + ", in " +
          format_count(std::ssize(caps), "campaign") +
          "). A replay only removes impressions, so its figures assume that this cap stays."};
}

std::string describe_delivery(double ratio) {
  return std::string(kDeliveryNotePrefix) + ": a pair gets " +
         format_number(std::round(100 * ratio) / 100, 2) +
         " times the expected impressions after one. Fatigue is therefore estimated across pairs, "
         "so reweighted figures may be biased and their intervals may not cover.";
}

}  // namespace adsegment::capping
