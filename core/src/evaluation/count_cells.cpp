#include "evaluation/count_cells.hpp"

#include "common/ragged_builders.hpp"
#include "evaluation/dense_cells.hpp"

namespace adsegment::evaluation {
namespace {

MutableRaggedArray<Cell> reserve_cells(const FoldedEvents& log, const Array<lda::Label>& labels,
                                       Index k, const Context& context) {
  PerWorker<std::vector<Code>> last_ads(context, [k] { return std::vector(k + 1, kNoCode); });
  return allocate_ragged_array<Cell>(context, log.blocks, [&](Index ad, int worker) {
    Code* const last_ad = last_ads[worker].data();
    Index cell_count = 0;
    for (const Viewer& viewer : log.get_viewers(ad, 0, log.fold_count)) {
      prefetch_stream(&viewer);
      cell_count +=
          std::exchange(last_ad[labels[viewer.user]], static_cast<Code>(ad)) != ad ? 1 : 0;
    }
    return cell_count;
  });
}

void add_training_offsets(DenseCells& cells, const FoldedEvents& log,
                          const Array<lda::Label>& labels, Index ad, Index held_out_fold) {
  for (Index fold = 0; fold < log.fold_count; ++fold) {
    if (fold == held_out_fold) continue;
    const auto [begin, end] = log.get_viewer_range(ad, fold);
    for (Index i = begin; i < end; ++i) {
      const Viewer& viewer = log.viewers.items[i];
      cells.add_offset_adjustment(labels[viewer.user], log.get_offset(i) - viewer.impressions);
    }
  }
}

}  // namespace

Cells count_cells(const FoldedEvents& log, const Array<lda::Label>& labels, Index k,
                  Index held_out_fold, const Context& context) {
  MutableRaggedArray<Cell> all_cells = reserve_cells(log, labels, k, context);
  PerWorker<DenseCells> accumulators(context, [k] { return DenseCells(k); });
  const Index held_out_begin = held_out_fold == kNoFold ? 0 : held_out_fold;
  const Index held_out_end = held_out_fold + 1;
  run_tasks(context, std::ssize(log.blocks), [&](Index task, int worker) {
    DenseCells& cells = accumulators[worker];
    for (Index ad = log.blocks[task].begin; ad < log.blocks[task].end; ++ad) {
      cells.add_training(log.get_viewers(ad, 0, held_out_begin), labels);
      cells.add_held_out(log.get_viewers(ad, held_out_begin, held_out_end), labels);
      cells.add_training(log.get_viewers(ad, held_out_end, log.fold_count), labels);
      if (!log.offsets.empty()) add_training_offsets(cells, log, labels, ad, held_out_fold);
      cells.flush_to(all_cells[ad].data());
    }
  });
  return std::move(all_cells).to_immutable();
}

}  // namespace adsegment::evaluation
