#pragma once

#include "chart/chart.hpp"
#include "lda/model.hpp"

namespace adsegment::chart {

constexpr Index kMaxChartTokens = 50;

// Plots the `token_count` most probable tokens of each of `segments`. If `segments` is empty, plots
// the segments with the most users.
Chart make_tokens_chart(const lda::LdaModel& model, Index token_count, std::vector<Index> segments,
                        const Context& context);

}  // namespace adsegment::chart
