#include "evaluation/choice.hpp"

#include "common/ragged_builders.hpp"

namespace adsegment::evaluation {

SegmentChoices choose_segments(const Cells& cells, const Blocks& blocks, const SegmentPrior& prior,
                               const Context& context) {
  const Index k = std::ssize(prior.ratios) - 1;
  PerWorker<SegmentRanker> rankers(context, [&] { return SegmentRanker(prior); });
  Buffer<SegmentChoice> choices(cells.items.size());
  run_tasks(context, std::ssize(blocks), [&](Index task, int worker) {
    for (Index ad = blocks[task].begin; ad < blocks[task].end; ++ad) {
      SegmentChoice* ad_choices = choices.data() + cells.offsets[ad];
      const std::vector<ReachInterval>& intervals = rankers[worker].rank(cells[ad]);
      for (Index i = 0; i < std::ssize(cells[ad]); ++i)
        ad_choices[i] = {cells[ad][i].segment, 0, intervals[i]};
      const auto best = select_best_cells(cells[ad], k);
      for (int rule = 0; rule < kRuleCount; ++rule) {
        if (best[rule] != nullptr)
          ad_choices[best[rule] - cells[ad].data()].rule_mask |= 1U << rule;
      }
    }
  });
  return {cells.offsets, std::move(choices)};
}

MutableRaggedArray<SegmentChoice> reserve_viewer_choices(const FoldedEvents& log, Index fold,
                                                         const Context& context) {
  return allocate_ragged_array<SegmentChoice>(
      context, make_even_blocks(log.get_ad_count()), [&](Index ad, int /*worker*/) {
        return std::ssize(log.viewers[log.get_group_index(ad, fold)]);
      });
}

SegmentChoices assign_choices_to_viewers(const SegmentChoices& choices, const FoldedEvents& log,
                                         Index fold, const Array<lda::Label>& labels, Index k,
                                         const Context& context) {
  MutableRaggedArray<SegmentChoice> viewer_choices = reserve_viewer_choices(log, fold, context);
  PerWorker<Buffer<SegmentChoice>> scratch(context, [k] { return Buffer<SegmentChoice>(k + 1); });
  run_tasks(context, std::ssize(log.blocks), [&](Index task, int worker) {
    SegmentChoice* const by_segment = scratch[worker].data();
    for (Index ad = log.blocks[task].begin; ad < log.blocks[task].end; ++ad) {
      for (const SegmentChoice& choice : choices[ad]) by_segment[choice.segment] = choice;
      const std::span<SegmentChoice> ad_choices = viewer_choices[ad];
      Index index = 0;
      for (const Viewer viewer : log.viewers[log.get_group_index(ad, fold)])
        ad_choices[index++] = by_segment[labels[viewer.user]];
    }
  });
  return std::move(viewer_choices).to_immutable();
}

}  // namespace adsegment::evaluation
