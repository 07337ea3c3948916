#include "evaluation/stratified_ad_lifts.hpp"

#include "evaluation/detail_baselines.hpp"

namespace adsegment::evaluation {

StratifiedAdLifts sum_stratified_ad_lifts(const FoldedEvents& log, const FoldLabels& labels,
                                          const std::function<FoldScore(Index)>& score_fold,
                                          const AdLiftQuery& query, const Context& context) {
  StratifiedAdLifts lifts;
  lifts.elements.resize(query.policies.size(),
                        {std::vector<LiftSums>(log.baselines->offsets.index.ads.size())});
  for (Index fold = 0; fold < log.fold_count; ++fold) {
    if (query.fold != kNoFold && fold != query.fold) continue;
    const FoldScore score = score_fold(fold);
    const UserMomentPass pass{&log,
                              fold,
                              score.mean_weights.data(),
                              assign_choices_to_viewers(score.choices, log, fold,
                                                        labels.by_fold[fold], labels.k, context),
                              {},
                              nullptr};
    run_tasks(context, std::ssize(query.policies), [&](Index i, int /*worker*/) {
      add_stratified_ad_lifts(pass, query.policies[i], lifts.elements[i].elements);
    });
  }
  return lifts;
}

}  // namespace adsegment::evaluation
