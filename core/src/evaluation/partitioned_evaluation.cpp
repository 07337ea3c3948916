#include "evaluation/partitioned_evaluation.hpp"

#include "common/ragged_builders.hpp"
#include "evaluation/cell_codec.hpp"

namespace adsegment::evaluation {
namespace {

// One fold's choices for a subset of a source partition's ads and segments.
struct FoldChoices {
  // Indices into ChoiceReply::ads. `totals`, `mean_weights` and `choice_counts` are parallel to
  // `ads`.
  std::vector<Code> ads;
  std::vector<AdFoldTotals> totals;
  std::vector<PolicyValues> mean_weights;
  std::vector<Index> choice_counts;
  std::vector<SegmentChoice> choices;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("ads", self.ads);
    visit("totals", self.totals);
    visit("mean_weights", self.mean_weights);
    visit("sizes", self.choice_counts);
    visit("choices", self.choices);
  }
};

struct ChoiceReply {
  Dictionary ads;
  std::vector<FoldChoices> choices_by_fold;
  // Set in exactly one reply per ad partition, so that the next reduction also sums the scores.
  std::optional<AdScores> scores;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("ads", self.ads);
    visit("folds", self.choices_by_fold);
    visit("scores", self.scores);
  }
};

// Returns only the choices needed to compute the moments of the users that `request` counts.
// `has_cost` adds the ads without clicks.
FoldChoices select_reply_choices(const AdCells& request, const FoldedEvents& log, Index fold,
                                 const FoldScore& score, bool has_cost) {
  FoldChoices reply;
  CellDecoder decoder(request.encoded_sets[fold]);
  const std::vector<Code> codes = log.events.ads.find_codes(request.ads);
  for (Code i = 0; i < std::ssize(codes); ++i) {
    const Code ad = codes[i];
    const AdFoldTotals& totals = log.totals[log.get_group_index(ad, fold)];
    const bool is_needed_for_fold = has_cost ? totals.bias_divisor != 0 : totals.has_variance();
    const bool is_needed_for_comparison =
        fold + 1 == kComparisonFold &&
        log.totals[log.get_group_index(ad, kComparisonFold)].has_variance();
    const Index initial_size = std::ssize(reply.choices);
    const SegmentChoice* choice = score.choices[ad].data();
    decoder.read([&](const Cell& cell) {
      if (!is_needed_for_comparison && (!is_needed_for_fold || cell.held_out.impressions == 0))
        return;
      while (choice->segment != cell.segment) ++choice;
      reply.choices.push_back(*choice);
    });
    if (std::ssize(reply.choices) == initial_size) continue;
    reply.ads.push_back(i);
    reply.totals.push_back(is_needed_for_fold ? totals : AdFoldTotals());
    reply.mean_weights.push_back(is_needed_for_fold ? score.mean_weights[ad] : PolicyValues());
    reply.choice_counts.push_back(std::ssize(reply.choices) - initial_size);
  }
  return reply;
}

partition::ShuffleOutput<ChoiceReply> compute_choice_replies(
    const AdCells& ads, const std::vector<AdCells>& received, Index partition_index,
    const std::vector<SegmentPrior>& priors, bool has_cost, const Context& context) {
  const FoldedEvents log = ads.compute_fold_totals();
  const Index k = std::ssize(priors.front().ratios) - 1;
  partition::ShuffleOutput<ChoiceReply> output;
  for (const AdCells& request : received)
    output.push_back({request.source_partition, {request.ads, {}, {}}});
  std::vector<PolicyLiftSums> by_ad(log.get_ad_count());
  for (Index fold = 0; fold < log.fold_count; ++fold) {
    const FoldScore score =
        score_cells(log, ads.decode_cells(fold), priors[fold], fold, by_ad, context);
    run_tasks(context, std::ssize(received), [&](Index i, int /*worker*/) {
      output[i].second.choices_by_fold.push_back(
          select_reply_choices(received[i], log, fold, score, has_cost));
    });
  }
  const auto score_cell_set = [&](Index set_index) {
    return score_in_sample(ads.decode_cells(set_index), log.blocks, k, context);
  };
  const AdScores scores{sum_over_ads(by_ad), compute_held_out_means(log, by_ad, context),
                        score_cell_set(get_in_sample_set_index(log.fold_count)),
                        score_cell_set(get_shuffled_set_index(log.fold_count)),
                        score_unsegmented(log, context)};
  output.push_back({partition_index, {{}, std::vector<FoldChoices>(log.fold_count), scores}});
  return output;
}

// Collects the choices for `fold` from `replies`, and replaces that fold's `log.totals` with the
// totals over all partitions. Ads without a reply get zero totals.
FoldScore read_replies(const std::vector<ChoiceReply>& replies, FoldedEvents& log, Index fold,
                       const Context& context) {
  Buffer<PolicyValues> mean_weights(log.get_ad_count());
  for (Index ad = 0; ad < log.get_ad_count(); ++ad) log.totals[log.get_group_index(ad, fold)] = {};
  const auto emit_choices = [&](Index i, const auto& emit) {
    const FoldChoices& reply = replies[i].choices_by_fold[fold];
    const std::vector<Code> codes = log.events.ads.find_codes(replies[i].ads);
    const SegmentChoice* choice = reply.choices.data();
    for (Index index = 0; index < std::ssize(reply.ads); ++index) {
      const Code ad = codes[reply.ads[index]];
      log.totals[log.get_group_index(ad, fold)] = reply.totals[index];
      mean_weights[ad] = reply.mean_weights[index];
      for (Index remaining_count = reply.choice_counts[index]; remaining_count > 0;
           --remaining_count)
        emit(ad, *choice++);
    }
  };
  SegmentChoices choices =
      group_items<SegmentChoice>(context, std::ssize(replies), log.get_ad_count(), emit_choices);
  return {std::move(choices), std::move(mean_weights)};
}

struct EvaluationSums {
  AdScores scores;
  UserSums users;

  EvaluationSums& operator+=(const EvaluationSums& other) {
    scores += other.scores;
    users += other.users;
    return *this;
  }
};

struct PartitionResult {
  EvaluationSums sums;
  MeasureContributions users;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("sums", self.sums);
    visit("users", self.users);
  }
};

PartitionResult evaluate_user_partition(const audience::Events& events,
                                        const Segmentation& segmentation,
                                        const std::vector<ChoiceReply>& replies,
                                        FoldOptions fold_options, const DetailBaselines& baselines,
                                        const Context& context) {
  FoldedEvents log = index_events_by_fold(events, fold_options, baselines, context);
  PartitionResult result;
  for (const ChoiceReply& reply : replies) {
    if (reply.scores) result.sums.scores += *reply.scores;
  }
  UserContributions users(log, kPrimaryReachIndex);
  result.sums.users = accumulate_user_sums(
      log, segmentation.labels,
      [&](Index fold) { return read_replies(replies, log, fold, context); }, users, context);
  result.users = std::move(users.clicks);
  return result;
}

EvaluationSums get_sums(const PartitionResult& result, const Context& /*context*/) {
  return result.sums;
}

Array<float> compute_partition_influence(const PartitionResult& result,
                                         const LiftSums& primary_sums, const Context& /*context*/) {
  return result.users.compute_influence(primary_sums);
}

StratifiedAdLifts sum_partition_ad_lifts(const audience::Events& events,
                                         const Segmentation& segmentation,
                                         const std::vector<ChoiceReply>& replies,
                                         FoldOptions fold_options, const DetailBaselines& baselines,
                                         const AdLiftQuery& query, const Context& context) {
  FoldedEvents log = index_events_by_fold(events, fold_options, baselines, context);
  return sum_stratified_ad_lifts(
      log, segmentation.labels,
      [&](Index fold) { return read_replies(replies, log, fold, context); }, query, context);
}

partition::ShuffleInput<ChoiceReply> shuffle_choices(const AdPartitions& ads, bool has_cost,
                                                     const Context& context) {
  return partition::shuffle_partitions<"evaluation.compute_choice_replies", compute_choice_replies>(
      context, ads.summed.partitioning.partition_count, ads.summed, ads.received,
      partition::PartitionIndex(), ads.priors, has_cost);
}

}  // namespace

StratifiedAdLifts sum_partitioned_ad_lifts(const partition::Partitioned<audience::Events>& events,
                                           const partition::Partitioned<Segmentation>& segmentation,
                                           const AdPartitions& ads, FoldOptions fold_options,
                                           const DetailBaselines& baselines,
                                           const AdLiftQuery& query, const Context& context) {
  return partition::reduce_partitions<"evaluation.sum_partition_ad_lifts", sum_partition_ad_lifts>(
      context, events, segmentation, shuffle_choices(ads, false, context), fold_options, baselines,
      query);
}

Evaluation evaluate_partitioned(const partition::Partitioned<audience::Events>& events,
                                const partition::Partitioned<Segmentation>& segmentation,
                                FoldOptions fold_options, const DetailBaselines& baselines,
                                const Context& context) {
  const LabelCounts counts = partition::reduce_partitions<"evaluation.count_labels", count_labels>(
      context.make_subcontext(0), events, segmentation, fold_options);
  const auto replies =
      shuffle_choices(sum_cells_by_ad(events, segmentation, counts.segment_sizes.elements,
                                      fold_options, baselines, context.make_subcontext(0.6)),
                      baselines.schema.has_cost, context.make_subcontext(0.25));
  const auto result =
      partition::map_partitions<"evaluation.evaluate_user_partition", evaluate_user_partition>(
          context.make_subcontext(0.15), events, segmentation, replies, fold_options, baselines);
  EvaluationSums sums = partition::reduce_partitions<"evaluation.get_sums", get_sums>(
      context.make_subcontext(0), result);
  if (baselines.schema.has_strata) sums.users.apply_strata(sums.scores.total);
  return finish_evaluation(
      sums.scores, sums.users, counts,
      partition::map_partitions<"evaluation.compute_partition_influence",
                                compute_partition_influence>(
          context.make_subcontext(0), result, sums.scores.total[kPrimaryReachIndex]));
}

}  // namespace adsegment::evaluation
