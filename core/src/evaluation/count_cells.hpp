#pragma once

#include "evaluation/cells.hpp"
#include "evaluation/folds.hpp"

namespace adsegment::evaluation {

// Aggregates `log` by ad and segment. `labels` range from 0 to `k`. If `held_out_fold` is kNoFold,
// every user is a training user.
Cells count_cells(const FoldedEvents& log, const Array<lda::Label>& labels, Index k,
                  Index held_out_fold, const Context& context);

}  // namespace adsegment::evaluation
