// Cell aggregation for partitioned users. Selecting an ad's segments requires all of its users, so
// each user partition counts its cells and shuffles them to the ad's partition, which sums them.
#pragma once

#include <cstdint>
#include <vector>

#include "evaluation/detail_baselines.hpp"
#include "evaluation/segmentation.hpp"
#include "partition/partitioned.hpp"

namespace adsegment::evaluation {

// Indices into AdCells::encoded_sets. Sets 0 to `fold_count` - 1 use each fold's labels. The last
// two use the out-of-fold labels and the shuffled labels.
constexpr Index get_in_sample_set_index(Index fold_count) { return fold_count; }
constexpr Index get_shuffled_set_index(Index fold_count) { return fold_count + 1; }

// The cells of `ads` under each label set, in CellEncoder's format.
struct AdCells {
  // Index of the user partition that counted the cells.
  Index source_partition = 0;
  Dictionary ads;
  std::vector<Array<std::uint8_t>> encoded_sets;

  Index get_fold_count() const { return std::ssize(encoded_sets) - 2; }
  Cells decode_cells(Index set_index) const;
  // Returns the ads and their per-fold totals. The result contains no users.
  FoldedEvents compute_fold_totals() const;
  Blocks make_blocks() const { return make_even_blocks(ads.size(), 64); }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("sender", self.source_partition);
    visit("ads", self.ads);
    visit("sets", self.encoded_sets);
  }
};

struct AdPartitions {
  // The cells received from each user partition, and their per-ad sums.
  partition::ShuffleInput<AdCells> received;
  partition::Partitioned<AdCells> summed;
  // One prior per fold.
  std::vector<SegmentPrior> priors;
};

// Shuffles cells to their ads' partitions, sums them and fits each fold's prior. `segment_sizes`
// counts the users with events by out-of-fold label.
AdPartitions sum_cells_by_ad(const partition::Partitioned<audience::Events>& events,
                             const partition::Partitioned<Segmentation>& segmentation,
                             const std::vector<Index>& segment_sizes, FoldOptions fold_options,
                             const DetailBaselines& baselines, const Context& context);

}  // namespace adsegment::evaluation
