#include "evaluation/ad_partition.hpp"

#include "common/ragged_builders.hpp"
#include "evaluation/cell_codec.hpp"
#include "evaluation/count_cells.hpp"
#include "evaluation/dense_cells.hpp"
#include "evaluation/metrics.hpp"
#include "partition/record_batch.hpp"

namespace adsegment::evaluation {
namespace {

partition::ShuffleOutput<AdCells> partition_cells_by_ad(
    const audience::Events& events, const Segmentation& segmentation, Index partition_index,
    const std::vector<Index>& segment_sizes, FoldOptions fold_options,
    const audience::OffsetModel& offsets, Index partition_count, const Context& context) {
  FoldedEvents log = index_events_by_fold(events, fold_options, context);
  set_offsets(log, offsets, context);
  const RaggedArray<Code> ads_by_partition = group_items<Code>(
      context, log.get_ad_count(), partition_count, [&](Index ad, const auto& emit) {
        emit(partition::get_hash_partition(events.ads.hash_id(ad), partition_count),
             static_cast<Code>(ad));
      });
  partition::ShuffleOutput<AdCells> output;
  for (Index partition = 0; partition < partition_count; ++partition) {
    if (ads_by_partition[partition].empty()) continue;
    output.push_back(
        {partition, {partition_index, take_ids(events.ads, ads_by_partition[partition]), {}}});
  }
  const auto encode_cell_set = [&](const Array<lda::Label>& labels, Index fold) {
    const Cells cells = count_cells(log, labels, segmentation.labels.k, fold, context);
    run_tasks(context, std::ssize(output), [&](Index i, int /*worker*/) {
      CellEncoder encoder;
      for (const Code ad : ads_by_partition[output[i].first]) encoder.write(cells[ad]);
      output[i].second.encoded_sets.push_back(encoder.finish());
    });
  };
  for (Index fold = 0; fold < log.fold_count; ++fold)
    encode_cell_set(segmentation.labels.by_fold[fold], fold);
  encode_cell_set(segmentation.get_out_of_fold_labels(log.user_folds), kNoFold);
  encode_cell_set(shuffle_labels(events.users, segment_sizes, fold_options.seed, context), kNoFold);
  return output;
}

AdCells merge_shuffled_cells(const std::vector<AdCells>& received, Index k, Index fold_count,
                             const Context& context) {
  std::vector<Dictionary> ads;
  ads.reserve(received.size());
  for (const AdCells& batch : received) ads.push_back(batch.ads);
  AdCells sum{0, merge_all_dictionaries(ads),
              std::vector<Array<std::uint8_t>>(get_shuffled_set_index(fold_count) + 1)};
  const RaggedArray<Code> senders = group_items<Code>(
      context, std::ssize(received), sum.ads.size(), [&](Index i, const auto& emit) {
        for (const Code ad : sum.ads.find_codes(ads[i])) emit(ad, static_cast<Code>(i));
      });
  run_tasks(context, std::ssize(sum.encoded_sets), [&](Index set_index, int /*worker*/) {
    std::vector<CellDecoder> decoders;
    decoders.reserve(received.size());
    for (const AdCells& batch : received) decoders.emplace_back(batch.encoded_sets[set_index]);
    DenseCells dense(k);
    std::vector<Cell> cells(k + 1);
    CellEncoder encoder;
    for (Index ad = 0; ad < senders.size(); ++ad) {
      for (const Code sender : senders[ad]) {
        decoders[sender].read([&](const Cell& cell) { dense.add(cell); });
      }
      encoder.write({cells.data(), dense.flush_to(cells.data())});
    }
    sum.encoded_sets[set_index] = encoder.finish();
  });
  return sum;
}

partition::ElementwiseSum<SegmentTotals> sum_segment_totals_by_fold(const AdCells& ads, Index k,
                                                                    const Context& context) {
  partition::ElementwiseSum<SegmentTotals> totals{std::vector<SegmentTotals>(ads.get_fold_count())};
  run_tasks(context, ads.get_fold_count(), [&](Index fold, int /*worker*/) {
    totals.elements[fold] =
        sum_segment_totals(ads.decode_cells(fold), ads.make_blocks(), k, context.limit_threads(1));
  });
  return totals;
}

partition::ElementwiseSum<Dispersion> measure_dispersion_by_fold(
    const AdCells& ads, const std::vector<SegmentPrior>& priors, const Context& context) {
  partition::ElementwiseSum<Dispersion> dispersions{std::vector<Dispersion>(ads.get_fold_count())};
  run_tasks(context, ads.get_fold_count(), [&](Index fold, int /*worker*/) {
    dispersions.elements[fold] = measure_dispersion(ads.decode_cells(fold), ads.make_blocks(),
                                                    priors[fold], context.limit_threads(1));
  });
  return dispersions;
}

}  // namespace

Cells AdCells::decode_cells(Index set_index) const {
  // Lower bound on the encoded size of a cell.
  constexpr Index kMinBytesPerCell = 7;
  Buffer<Index> starts{0};
  Buffer<Cell> decoded_cells;
  decoded_cells.reserve(encoded_sets[set_index].size() / kMinBytesPerCell);
  CellDecoder decoder(encoded_sets[set_index]);
  for (Index ad = 0; ad < ads.size(); ++ad) {
    decoder.read([&](const Cell& cell) { decoded_cells.push_back(cell); });
    starts.push_back(std::ssize(decoded_cells));
  }
  return {std::move(starts), std::move(decoded_cells)};
}

FoldedEvents AdCells::compute_fold_totals() const {
  FoldedEvents log;
  log.events.ads = ads;
  log.fold_count = get_fold_count();
  log.blocks = make_blocks();
  log.totals.resize(ads.size() * get_fold_count());
  const auto sum_cell_set = [&](Index set_index) {
    CellDecoder decoder(encoded_sets[set_index]);
    std::vector<Cell> by_ad(ads.size());
    for (Cell& sum : by_ad) decoder.read([&](const Cell& cell) { sum += cell; });
    return by_ad;
  };
  // Held-out totals are the overall totals minus the fold's training totals.
  const std::vector<Cell> overall = sum_cell_set(get_in_sample_set_index(get_fold_count()));
  for (Index fold = 0; fold < get_fold_count(); ++fold) {
    const std::vector<Cell> training = sum_cell_set(fold);
    for (Index ad = 0; ad < ads.size(); ++ad) {
      log.totals[log.get_group_index(ad, fold)] =
          make_ad_fold_totals(training[ad].held_out.impressions, training[ad].held_out.clicks,
                              overall[ad].user_count - training[ad].user_count,
                              overall[ad].squared_impressions - training[ad].squared_impressions);
    }
  }
  return log;
}

AdPartitions sum_cells_by_ad(const partition::Partitioned<audience::Events>& events,
                             const partition::Partitioned<Segmentation>& segmentation,
                             const std::vector<Index>& segment_sizes, FoldOptions fold_options,
                             const DetailBaselines& baselines, const Context& context) {
  const Index partition_count = events.partitioning.partition_count;
  const Index k = std::ssize(segment_sizes) - 1;
  const Context step_context = context.make_subcontext(0.25);
  AdPartitions ads;
  ads.received =
      partition::shuffle_partitions<"evaluation.partition_cells_by_ad", partition_cells_by_ad>(
          step_context, partition_count, events, segmentation, partition::PartitionIndex(),
          segment_sizes, fold_options, baselines.offsets, partition_count);
  ads.summed = partition::map_partitions<"evaluation.merge_shuffled_cells", merge_shuffled_cells>(
      step_context, ads.received, k, fold_options.fold_count);
  for (const SegmentTotals& totals :
       partition::reduce_partitions<"evaluation.sum_segment_totals_by_fold",
                                    sum_segment_totals_by_fold>(step_context, ads.summed, k)
           .elements) {
    ads.priors.push_back(make_prior(totals));
  }
  const auto dispersions =
      partition::reduce_partitions<"evaluation.measure_dispersion_by_fold",
                                   measure_dispersion_by_fold>(step_context, ads.summed, ads.priors)
          .elements;
  for (Index fold = 0; fold < fold_options.fold_count; ++fold)
    ads.priors[fold].fit_strengths(dispersions[fold]);
  return ads;
}

}  // namespace adsegment::evaluation
