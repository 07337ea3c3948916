// A plan's result tables.
#pragma once

#include "targeting/plan.hpp"

namespace adsegment::targeting {

// Columns: ad, segment, [name], rank, ctr, lower, upper, [cpc_change], reach, share, fraction,
// impressions, clicks, words.
Table build_segments_table(const Plan& plan);
// Columns: ad, segment, [name], tier, rank, lift or cpc_change, reach, share, fraction,
// impressions, clicks, words.
Table build_tiered_segments_table(const Plan& plan);
// Columns: method, followed by those of a study's gains table. The recommended method is first.
Table build_gains_table(const Plan& plan);
// Columns: ad, impressions, clicks, ctr, [cost, cpc], min_score, [tie_fraction].
Table build_ads_table(const Plan& plan);

}  // namespace adsegment::targeting
