#include "evaluation/detail_baselines.hpp"

#include "common/memory.hpp"

namespace adsegment::evaluation {
namespace {

partition::ElementwiseSum<GroupTotals> sum_details_by_group(const audience::Events& events,
                                                            const DetailBaselines& baselines,
                                                            FoldOptions fold_options,
                                                            const Context& context) {
  const audience::StratumIndex& index = baselines.offsets.index;
  const Index group_count = baselines.get_group_index(index.size(), 0, 0);
  require_memory(group_count, sizeof(GroupTotals),
                 "Measuring lift in " + format_count(index.size(), "pair") + " of ad and stratum",
                 "Give fewer strata, or lower `folds`.");
  const Array<Code> pairs = index.find_pairs(events, context);
  const Array<Fold> user_folds = assign_folds(events.users, fold_options);
  partition::ElementwiseSum<GroupTotals> totals{std::vector<GroupTotals>(group_count)};
  Index item_index = 0;
  for (const Index user : make_interruptible_range(user_folds.size())) {
    for (const audience::ExposureDetail& detail : events.details[user]) {
      const Index first_group = baselines.get_group_index(pairs[item_index++], user_folds[user], 0);
      for (int period = 0; period < baselines.get_period_count(); ++period) {
        totals.elements[first_group + period] += get_period_totals(detail, period);
      }
    }
  }
  return totals;
}

}  // namespace

GroupTotals get_period_totals(const audience::ExposureDetail& detail, int period) {
  double impressions = period == kSecondHalf ? detail.second_half_impressions : detail.impressions;
  double clicks = period == kSecondHalf ? detail.second_half_clicks : detail.clicks;
  if (period == kFirstHalf) {
    impressions -= detail.second_half_impressions;
    clicks -= detail.second_half_clicks;
  }
  return {impressions, clicks, period == kWholePeriod ? detail.cost : 0, impressions * impressions};
}

DetailBaselines compute_detail_baselines(const partition::Partitioned<audience::Events>& events,
                                         const audience::EventSummary& summary,
                                         FoldOptions fold_options, bool is_per_cost,
                                         const Context& context) {
  if (!summary.schema.has_details()) return {};
  DetailBaselines baselines{
      summary.schema,
      fold_options.fold_count,
      audience::fit_offset_model(events, audience::build_stratum_index(events, summary, context),
                                 is_per_cost, context),
      {}};
  baselines.totals =
      partition::reduce_partitions<"evaluation.sum_details_by_group", sum_details_by_group>(
          context, events, baselines, fold_options)
          .elements;
  return baselines;
}

FoldedEvents index_events_by_fold(const audience::Events& events, FoldOptions fold_options,
                                  const DetailBaselines& baselines, const Context& context) {
  FoldedEvents log = index_events_by_fold(events, fold_options, context);
  if (!baselines.schema.has_details()) return log;
  log.baselines = std::make_shared<const DetailBaselines>(baselines);
  log.detail_pairs = baselines.offsets.index.find_pairs(events, context);
  set_offsets(log, baselines.offsets, context);
  return log;
}

void set_offsets(FoldedEvents& log, const audience::OffsetModel& model, const Context& context) {
  const Array<float> offsets = model.compute_offsets(log.events, context);
  log.offsets = {};
  if (offsets.empty()) return;
  const RaggedArray<audience::Exposure>& exposures = log.events.by_user;
  const auto emit_offsets = [&](Index user, const auto& emit) {
    for (Index i = exposures.offsets[user]; i < exposures.offsets[user + 1]; ++i) {
      emit(log.get_group_index(exposures.items[i].ad, log.user_folds[user]), offsets[i]);
    }
  };
  log.offsets =
      group_items<float>(context, exposures.size(), log.viewers.size(), emit_offsets).items;
}

}  // namespace adsegment::evaluation
