// Sentences that state what a log cannot support.
#pragma once

#include <string>
#include <string_view>

#include "capping/response/log_statistics.hpp"

namespace adsegment::capping {

// Below this number of logged clicks, a result has kFewClicksNote.
constexpr Index kMinReliableClickCount = 10;
constexpr const char* kFewClicksNote =
    "There are fewer than 10 clicks, so rely on the intervals and not on the estimates.";
constexpr const char* kImputationNote =
    "Views between `campaign_start` and the log's start are imputed, at each pair's logged rate.";
// The start of the result of describe_delivery().
constexpr std::string_view kDeliveryNotePrefix = "Delivery depends on clicks";

// A share of unmatched clicks from this value up is reported with every result.
constexpr double kMinReportedUnmatchedShare = 0.1;

// Returns the number of clicks that join_events matched to no impression.
Index count_unmatched_clicks(const LogSummary& summary);
// Returns the unmatched share of all clicks, or 0 if there are none.
double compute_unmatched_share(Index matched_count, Index unmatched_count);
// Returns a clause such as "439 of 442 clicks match no impression".
std::string format_unmatched_clicks(Index matched_count, Index unmatched_count);

// Each of these functions returns one sentence, or none if it does not apply.
Strings describe_unmatched_clicks(const LogSummary& summary);
Strings describe_logged_caps(const LogStatistics& statistics);

// `ratio` is DeliveryCheck::ratio.
std::string describe_delivery(double ratio);

}  // namespace adsegment::capping
