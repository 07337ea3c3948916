#pragma once

#include "evaluation/ad_partition.hpp"
#include "evaluation/evaluation.hpp"
#include "evaluation/stratified_ad_lifts.hpp"

namespace adsegment::evaluation {

// Partitioned form of evaluate_segmentation(). Cells are shuffled to their ads' partitions and
// choices are shuffled back, so no process holds all users or all cells.
Evaluation evaluate_partitioned(const partition::Partitioned<audience::Events>& events,
                                const partition::Partitioned<Segmentation>& segmentation,
                                FoldOptions fold_options, const DetailBaselines& baselines,
                                const Context& context);

// Partitioned form of sum_stratified_ad_lifts(). `ads` is the result of sum_cells_by_ad().
StratifiedAdLifts sum_partitioned_ad_lifts(const partition::Partitioned<audience::Events>& events,
                                           const partition::Partitioned<Segmentation>& segmentation,
                                           const AdPartitions& ads, FoldOptions fold_options,
                                           const DetailBaselines& baselines,
                                           const AdLiftQuery& query, const Context& context);

}  // namespace adsegment::evaluation
