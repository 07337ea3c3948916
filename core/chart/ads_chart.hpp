#pragma once

#include "chart/study_charts.hpp"

namespace adsegment::chart {

// Returns a 2D histogram of ads by recall and precision, with marginal histograms. `ads` is the
// per-ad metrics table. If `in_sample`, a second panel shows the results for shuffled labels.
Chart make_ads_chart(const Table& ads, Index k, const NamedRule& rule, bool in_sample);

}  // namespace adsegment::chart
