#include "evaluation/study.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "audience/exposure_details.hpp"
#include "common/path.hpp"
#include "evaluation/checkpoint.hpp"
#include "evaluation/external_labels.hpp"
#include "evaluation/partitioned_evaluation.hpp"
#include "lda/partitioned_fit.hpp"
#include "lda/token_filter.hpp"
#include "partition/input_tables.hpp"

namespace adsegment::evaluation {
namespace {

// Evaluates the result of `make_segmentation(k, context)` for each of `k_values`.
template <class MakeSegmentation>
CrossValidationResult run_study(const partition::Partitioned<audience::Events>& events,
                                const audience::EventSummary& event_summary,
                                FoldOptions fold_options, const std::vector<Index>& k_values,
                                const MakeSegmentation& make_segmentation, const Context& context) {
  CrossValidationResult result{
      {events, fold_options, k_values, {}, 0, {}}, {}, event_summary, {}, {}};
  Study& study = result.study;
  study.has_strata = event_summary.schema.has_strata;
  const DetailBaselines baselines = compute_detail_baselines(events, event_summary, fold_options,
                                                             false, context.make_subcontext(0));
  std::optional<FoldedEvents> log;
  if (events.partitioning.is_in_memory())
    log = index_events_by_fold(events.local_value, fold_options, baselines, context);
  const Context k_context = context.make_subcontext(1 / static_cast<double>(k_values.size()));
  for (const Index k : k_values) {
    const partition::Partitioned<Segmentation>& segmentation =
        study.segmentations.emplace_back(make_segmentation(k, k_context.make_subcontext(0.9)));
    result.evaluations.push_back(
        log ? evaluate_segmentation(*log, segmentation.local_value, fold_options.seed,
                                    k_context.make_subcontext(0.1))
            : evaluate_partitioned(events, segmentation, fold_options, baselines,
                                   k_context.make_subcontext(0.1)));
  }
  study.best_k = k_values[find_best_evaluation(result.evaluations, context.make_subcontext(0))];
  return result;
}

Segmentation label_partition(const audience::Audience& audience, const FoldModels& models,
                             const Dictionary& tokens, const Context& context) {
  Segmentation segmentation = models.segmentation;
  for (Index fold = 0; fold < std::ssize(models.topics); ++fold) {
    segmentation.labels.by_fold[fold] =
        lda::label_corpus(models.topics[fold], tokens, audience.corpus, context);
  }
  return segmentation;
}

// One partition of the input tables of evaluate_segments().
struct LabelledPartition {
  audience::Events events;
  ExternalLabels external_labels;
  audience::RemovalSum removed;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("events", self.events);
    visit("given", self.external_labels);
    visit("removed", self.removed);
  }
};

struct LabelledSummary {
  audience::EventSummary events;
  LabelSummary labels;
  audience::RemovalSum removed;

  LabelledSummary& operator+=(const LabelledSummary& other) {
    events += other.events;
    labels += other.labels;
    removed += other.removed;
    return *this;
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("events", self.events);
    visit("labels", self.labels);
    visit("removed", self.removed);
  }
};

LabelledPartition read_labelled_partition(const partition::Frames& frames, const ColumnMap& columns,
                                          const Dictionary& unknown_users, const Context& context) {
  const TableReader event_reader = audience::make_events_reader(frames["events"], columns);
  const TableReader segment_reader = make_segments_reader(frames["segments"], columns);
  TableReader::validate_column_map(columns, {&event_reader, &segment_reader});
  audience::Removals removed;
  const audience::EventRows rows =
      audience::read_event_rows(event_reader, unknown_users, removed, context);
  audience::Events events = audience::aggregate_events(rows, context);
  audience::add_exposure_details(events, rows, {}, std::nullopt, context);
  return {events,
          read_labels(segment_reader, events.users, events.by_user.offsets, unknown_users, context),
          {removed}};
}

LabelledSummary summarize_labelled_partition(const LabelledPartition& labelled_partition,
                                             const Context& context) {
  return {audience::summarize_events(labelled_partition.events, context),
          labelled_partition.external_labels.summary, labelled_partition.removed};
}

audience::Events get_partition_events(const LabelledPartition& labelled_partition,
                                      const Context& /*context*/) {
  return labelled_partition.events;
}

// Recodes the partition's labels against `names`, the label dictionary of all partitions.
Segmentation make_partition_segmentation(const LabelledPartition& labelled_partition,
                                         const Dictionary& names, Index fold_count,
                                         const Context& /*context*/) {
  const std::vector<Code> codes =
      names.find_codes(labelled_partition.external_labels.summary.names);
  Buffer<lda::Label> labels(labelled_partition.external_labels.labels.size());
  std::transform(
      labelled_partition.external_labels.labels.begin(),
      labelled_partition.external_labels.labels.end(), labels.begin(), [&](lda::Label local_label) {
        return static_cast<lda::Label>(local_label == 0 ? 0 : codes[local_label - 1] + 1);
      });
  return make_fixed_segmentation(std::move(labels), names.size(), fold_count);
}

}  // namespace

const partition::Partitioned<Segmentation>& Study::get_segmentation(Index k) const {
  Strings available_k_values;
  for (Index i = 0; i < std::ssize(k_values); ++i) {
    if (k_values[i] == k) return segmentations[i];
    available_k_values.push_back(std::to_string(k_values[i]));
  }
  throw InputError("The study has no k = " + std::to_string(k) + ". Use " +
                   format_list(available_k_values, "or") + ".");
}

CrossValidationResult cross_validate(const audience::PartitionedAudience& audience,
                                     const CrossValidationOptions& options,
                                     const Context& context) {
  std::vector<Index> k_values = options.k;
  std::sort(k_values.begin(), k_values.end());
  k_values.erase(std::unique(k_values.begin(), k_values.end()), k_values.end());
  validate_fold_inputs(audience.summary.events, options.folds);
  const partition::Partitioned<audience::Audience>& partitions = audience.partitions;
  const FoldFitOptions fit_options{{options.folds, options.lda.seed},
                                   options.match_topics,
                                   !partitions.partitioning.is_in_memory()};
  lda::LdaSettings settings{options.lda, k_values.back()};
  const lda::SampleRequirements sample_options{options.folds,
                                               kMaxPerplexityUsers * options.folds * 21 / 20};
  const audience::Corpus corpus =
      fit_options.is_sample
          ? lda::gather_sample(partitions, settings, sample_options, context.make_subcontext(0))
                .audience.corpus
          : partitions.local_value.corpus;
  lda::resolve_stop_words(settings.token_filter, corpus.vocabulary, context);
  std::optional<Checkpoint> checkpoint;
  if (options.checkpoint) checkpoint.emplace(expand_home(*options.checkpoint), corpus, fit_options);

  const auto make_segmentation =
      [&](Index k, const Context& step_context) -> partition::Partitioned<Segmentation> {
    settings.k = k;
    std::optional<FoldModels> models;
    if (checkpoint) models = checkpoint->load(settings, step_context);
    if (models) {
      step_context.advance_progress(fit_options.is_sample ? 0.8 : 1);
    } else {
      models = fit_fold_models(corpus, fit_options, settings, step_context);
      if (checkpoint) checkpoint->save(settings, *models);
    }
    if (!fit_options.is_sample) return models->segmentation;
    return partition::map_partitions<"evaluation.label_partition", label_partition>(
        step_context.make_subcontext(0.2), partitions, *models, corpus.vocabulary.tokens);
  };
  CrossValidationResult result = run_study(
      audience::extract_events(partitions, context.make_subcontext(0)), audience.summary.events,
      fit_options.fold_options, k_values, make_segmentation, context);
  result.caveats = to_lines(audience::make_warning_statements(audience.summary));
  result.removed = audience.summary.removals;
  return result;
}

CrossValidationResult evaluate_segments(const LabelledEvents& input, Index fold_count,
                                        std::uint64_t seed, const Context& context) {
  const ColumnMap& columns = input.columns;
  const Context step_context = context.make_subcontext(0);
  const partition::Partitioned<LabelledPartition> partitions = [&] {
    partition::InputTables tables({{"events", input.events}, {"segments", input.segments}});
    if (!tables.partitioning.is_in_memory()) {
      const auto validate_columns = [&](const partition::Frames& empty_frames) {
        read_labelled_partition(empty_frames, columns, input.unknown_users, step_context);
      };
      tables.partition_tables(
          {{audience::make_events_reader(input.events, columns), "user", Strings(), {"time"}},
           {make_segments_reader(input.segments, columns), "user"}},
          input.unknown_users, validate_columns, step_context);
    }
    return partition::map_partitions<"evaluation.read_labelled_partition", read_labelled_partition>(
        step_context, tables, columns, input.unknown_users);
  }();
  const LabelledSummary summary =
      partition::reduce_partitions<"evaluation.summarize_labelled_partition",
                                   summarize_labelled_partition>(step_context, partitions);
  const audience::Removals& removed = summary.removed.removals;
  summary.events.validate_has_rows(removed);
  const Strings notes = summary.labels.validate("events", 2);
  validate_fold_inputs(summary.events, fold_count);

  const Dictionary& names = summary.labels.names;
  const auto make_segmentation = [&](Index /*k*/, const Context& k_context) {
    return partition::map_partitions<"evaluation.make_partition_segmentation",
                                     make_partition_segmentation>(k_context, partitions, names,
                                                                  fold_count);
  };
  CrossValidationResult result =
      run_study(partition::map_partitions<"evaluation.get_partition_events", get_partition_events>(
                    step_context, partitions),
                summary.events, {fold_count, seed}, {names.size()}, make_segmentation, context);
  result.study.names = names;
  result.caveats = notes;
  result.caveats.emplace_back(
      "The lift holds only if the segments were made without these clicks, or what they caused.");
  for (const std::string& line : audience::describe_removals(removed))
    result.caveats.push_back(line);
  result.removed = removed;
  return result;
}

}  // namespace adsegment::evaluation
