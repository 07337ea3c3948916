// The rules that an analyst could apply without a model. A method is worth its complexity only if
// it beats them.
#pragma once

#include "audience/audience.hpp"
#include "targeting/held_out_ranking.hpp"
#include "targeting/history_features.hpp"

namespace adsegment::targeting {

// Ranks users by their total token count: descending, or ascending if the training users with fewer
// tokens have more clicks per unit of offset.
HeldOutRanking rank_by_activity(const evaluation::FoldedEvents& log, const audience::Corpus& corpus,
                                const Context& context);

// Ranks users by their smoothed past CTR, descending.
HeldOutRanking rank_by_past_ctr(const evaluation::FoldedEvents& log, const HistoryEncoder& history,
                                const Context& context);

}  // namespace adsegment::targeting
