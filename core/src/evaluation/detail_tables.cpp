#include "evaluation/detail_tables.hpp"

#include <numeric>

#include "evaluation/ad_partition.hpp"
#include "evaluation/count_cells.hpp"
#include "evaluation/external_labels.hpp"
#include "evaluation/partitioned_evaluation.hpp"
#include "partition/record_batch.hpp"
#include "table/column_ops.hpp"

namespace adsegment::evaluation {
namespace {

struct BestSegments {
  std::vector<std::int32_t> segments;
  std::vector<Metrics> metrics;
};

BestSegments select_best_in_sample(const FoldedEvents& log, const Cells& cells,
                                   const AdQuery& query, const Context& context) {
  BestSegments best{std::vector(log.get_ad_count(), -1),
                    std::vector(log.get_ad_count(), kMissingMetrics)};
  for_each_index(context, log.blocks, [&](Index ad) {
    const Counts counts = get_ad_counts(log, ad);
    const Cell* cell = select_best_cells(cells[ad], query.k)[query.rule];
    if (cell == nullptr || counts.clicks == 0) return;
    best.segments[ad] = cell->segment;
    best.metrics[ad] = compute_metrics(cell->training, counts);
  });
  return best;
}

std::vector<std::int32_t> get_chosen_segments(const SegmentChoices& choices, int rule,
                                              const Array<lda::Label>& shared_labels) {
  std::vector<std::int32_t> segments(choices.size(), -1);
  for (Index ad = 0; ad < choices.size(); ++ad) {
    for (const SegmentChoice& choice : choices[ad]) {
      if ((choice.rule_mask >> rule & 1) != 0) segments[ad] = shared_labels[choice.segment];
    }
  }
  return segments;
}

void add_metric_columns(Table& table, const std::string& prefix, const std::vector<Metrics>& rows) {
  for (int metric = 0; metric < kMetricCount; ++metric) {
    table.add_column(prefix + kMetrics[metric].name, rows,
                     [=](const Metrics& row) { return row[metric]; });
  }
}

Column make_id_column(const Dictionary& ids) {
  Buffer<Code> codes(ids.size());
  std::iota(codes.begin(), codes.end(), 0);
  return ids.to_column(std::move(codes));
}

// Maps `labels` to `names`, if any were supplied. Negative labels become missing values.
Column make_segment_column(std::vector<std::int32_t> labels, const Dictionary& names) {
  if (names.size() > 0) return make_label_column(labels, names);
  for (std::int32_t& label : labels)
    label = label < 0 ? std::numeric_limits<std::int32_t>::min() : label;
  return labels;
}

// Builds every column except "ad". If `priors` is empty, priors are fitted here and `log` must
// contain all ads.
Table tabulate_ads(const FoldedEvents& log, const std::function<Cells(Index)>& get_cells,
                   const std::vector<SegmentPrior>& priors, const LabelCounts& labels,
                   const Dictionary& names, const AdQuery& query, const Context& context) {
  BestSegments best = select_best_in_sample(log, get_cells(get_in_sample_set_index(log.fold_count)),
                                            query, context);
  std::vector<PolicyLiftSums> lift_sums(log.get_ad_count());
  for (Index fold = 0; fold < log.fold_count; ++fold) {
    if (query.fold != kNoFold && fold != query.fold) continue;
    const Cells cells = get_cells(fold);
    const SegmentPrior prior =
        priors.empty() ? fit_prior(cells, log.blocks, query.k, context) : priors[fold];
    const SegmentChoices choices = score_cells(log, cells, prior, fold, lift_sums, context).choices;
    if (fold == query.fold)
      best.segments = get_chosen_segments(choices, query.rule, labels.shared_labels[fold]);
  }
  std::vector<Counts> counts(log.get_ad_count());
  for (Index ad = 0; ad < log.get_ad_count(); ++ad) {
    counts[ad] = get_ad_counts(log, ad, query.fold);
    if (!query.in_sample)
      best.metrics[ad] =
          compute_held_out_metrics(lift_sums[ad][get_policy_index(query.rule)], counts[ad]);
  }

  Table table;
  table.add_column("impressions", counts, &Counts::impressions)
      .add_column("clicks", counts, &Counts::clicks)
      .add_column("ctr", counts, &Counts::compute_ctr)
      .add_column("segment", make_segment_column(best.segments, names));
  add_metric_columns(table, "", best.metrics);
  if (query.in_sample) {
    add_metric_columns(table, "shuffled_",
                       select_best_in_sample(log, get_cells(get_shuffled_set_index(log.fold_count)),
                                             query, context)
                           .metrics);
  }
  return table
      .add_column(
          "gain", lift_sums,
          [&](const PolicyLiftSums& ad_sums) { return ad_sums[query.reach_index].compute_lift(); })
      .add_column("gained_clicks", lift_sums, [&](const PolicyLiftSums& ad_sums) {
        return ad_sums[query.reach_index].incremental_clicks;
      });
}

using AdRows = std::pair<Dictionary, Table>;

AdLiftQuery make_lift_query(const AdQuery& query) {
  return {{get_policy_index(query.rule), query.reach_index}, query.fold};
}

// Returns `table` with its held-out lifts replaced by `lifts`, the result of make_lift_query().
Table replace_lifts(const Table& table, const StratifiedAdLifts& lifts, const AdQuery& query) {
  const std::vector<LiftSums>& rule_sums = lifts.elements[0].elements;
  const std::vector<LiftSums>& reach_sums = lifts.elements[1].elements;
  Table result;
  for (const auto& [name, column] : table.get_columns()) {
    if (name == "gain" || (name == kMetrics[kLift].name && !query.in_sample)) {
      result.add_column(name, name == "gain" ? reach_sums : rule_sums, &LiftSums::compute_lift);
    } else if (name == "gained_clicks") {
      result.add_column(name, reach_sums, &LiftSums::incremental_clicks);
    } else {
      result.add_column(name, column);
    }
  }
  return result;
}

AdRows tabulate_ads_in_memory(const Study& study, const DetailBaselines& baselines,
                              const LabelCounts& labels, const AdQuery& query,
                              const Context& context) {
  const Segmentation& segmentation = study.get_segmentation(query.k).local_value;
  const FoldedEvents log =
      index_events_by_fold(study.events.local_value, study.fold_options, baselines, context);
  const auto get_cells = [&](Index set_index) {
    if (set_index < log.fold_count)
      return count_cells(log, segmentation.labels.by_fold[set_index], query.k, set_index, context);
    const Array<lda::Label> user_labels =
        set_index == get_in_sample_set_index(log.fold_count)
            ? segmentation.get_out_of_fold_labels(log.user_folds)
            : shuffle_labels(log.events.users, labels.segment_sizes.elements,
                             study.fold_options.seed, context);
    return count_cells(log, user_labels, query.k, kNoFold, context);
  };
  const Table table = tabulate_ads(log, get_cells, {}, labels, study.names, query, context);
  if (!baselines.schema.has_strata) return {log.events.ads, table};
  std::vector<PolicyLiftSums> unstratified_sums(log.get_ad_count());
  const auto score_fold = [&](Index fold) {
    const Cells cells = get_cells(fold);
    return score_cells(log, cells, fit_prior(cells, log.blocks, query.k, context), fold,
                       unstratified_sums, context);
  };
  const StratifiedAdLifts lifts = sum_stratified_ad_lifts(log, segmentation.labels, score_fold,
                                                          make_lift_query(query), context);
  return {log.events.ads, replace_lifts(table, lifts, query)};
}

AdRows tabulate_ad_partition(const AdCells& ads, const std::vector<SegmentPrior>& priors,
                             const LabelCounts& labels, const Dictionary& names,
                             const AdQuery& query, const Context& context) {
  const auto get_cells = [&](Index set_index) { return ads.decode_cells(set_index); };
  return {ads.ads, tabulate_ads(ads.compute_fold_totals(), get_cells, priors, labels, names, query,
                                context)};
}

AdRows tabulate_ads_partitioned(const Study& study, const DetailBaselines& baselines,
                                const LabelCounts& labels, const AdQuery& query,
                                const Context& context) {
  const AdPartitions ads =
      sum_cells_by_ad(study.events, study.get_segmentation(query.k), labels.segment_sizes.elements,
                      study.fold_options, baselines, context);
  const std::vector<AdRows> partition_rows =
      partition::collect_partitions<"evaluation.tabulate_ad_partition", tabulate_ad_partition>(
          context, ads.summed, ads.priors, labels, study.names, query);
  std::vector<Dictionary> ids;
  std::vector<partition::RecordBatch> batches;
  for (const auto& [partition_ads, table] : partition_rows) {
    if (partition_ads.size() == 0) continue;
    ids.push_back(partition_ads);
    partition::RecordBatch& batch = batches.emplace_back();
    for (const auto& [name, column] : table.get_columns())
      batch.columns.push_back(take_rows(column, Block{0, partition_ads.size()}));
  }
  AdRows merged{merge_all_dictionaries(ids), {}};
  std::vector<std::int32_t> row_by_ad(merged.first.size());
  std::int32_t row = 0;
  for (const Dictionary& partition_ads : ids) {
    for (const Code ad : merged.first.find_codes(partition_ads)) row_by_ad[ad] = row++;
  }
  const partition::RecordBatch stacked =
      partition::concatenate_batches(std::move(batches), context);
  for (Index i = 0; i < std::ssize(stacked.columns); ++i) {
    merged.second.add_column(partition_rows.front().second.get_columns()[i].first,
                             take_rows(stacked.columns[i], row_by_ad));
  }
  if (!baselines.schema.has_strata) return merged;
  const StratifiedAdLifts lifts =
      sum_partitioned_ad_lifts(study.events, study.get_segmentation(query.k), ads,
                               study.fold_options, baselines, make_lift_query(query), context);
  return {merged.first, replace_lifts(merged.second, lifts, query)};
}

// Checks one partition against the study's `k` and `fold_options`, which are stored separately.
void validate_study_partition(const audience::Events& events, const Segmentation& segmentation,
                              Index k, FoldOptions fold_options) {
  segmentation.validate_shape(Validator(Study::kKind, "segmentations."), k, fold_options.fold_count,
                              events.users.size());
}

LabelCounts count_stored_labels(const audience::Events& events, const Segmentation& segmentation,
                                Index k, FoldOptions fold_options, const Context& context) {
  validate_study_partition(events, segmentation, k, fold_options);
  return count_labels(events, segmentation, fold_options, context);
}

Table tabulate_users(const audience::Events& events, const Segmentation& segmentation, Index k,
                     FoldOptions fold_options, const Dictionary& names,
                     const Context& /*context*/) {
  validate_study_partition(events, segmentation, k, fold_options);
  const Array<Fold> user_folds = assign_folds(events.users, fold_options);
  const Array<lda::Label> labels = segmentation.get_out_of_fold_labels(user_folds);
  return Table()
      .add_column("user", make_id_column(events.users))
      .add_column("fold", user_folds, [](Fold fold) { return fold + 1; })
      .add_column("segment", make_segment_column({labels.begin(), labels.end()}, names));
}

}  // namespace

Table build_ad_table(const Study& study, const AdQuery& query, const Context& context) {
  const LabelCounts labels =
      partition::reduce_partitions<"evaluation.count_stored_labels", count_stored_labels>(
          context, study.events, study.get_segmentation(query.k), query.k, study.fold_options);
  DetailBaselines baselines;
  if (study.has_strata) {
    const audience::EventSummary summary =
        partition::reduce_partitions<"evaluation.summarize_events", audience::summarize_events>(
            context, study.events);
    baselines = compute_detail_baselines(study.events, summary, study.fold_options, false, context);
  }
  const auto [ads, metric_table] =
      (study.events.partitioning.is_in_memory()
           ? tabulate_ads_in_memory
           : tabulate_ads_partitioned)(study, baselines, labels, query, context);
  Table table;
  table.add_column("ad", make_id_column(ads));
  for (const auto& [name, column] : metric_table.get_columns()) table.add_column(name, column);
  return table;
}

partition::UserTable build_user_table(const Study& study, Index k, const Context& context) {
  return partition::make_user_table<"evaluation.tabulate_users", tabulate_users>(
      context, study.events, study.get_segmentation(k), k, study.fold_options, study.names);
}

}  // namespace adsegment::evaluation
