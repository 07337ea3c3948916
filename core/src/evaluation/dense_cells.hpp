#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "common/prefetch.hpp"
#include "common/sequence.hpp"
#include "evaluation/cells.hpp"

namespace adsegment::evaluation {

// Accumulator with one cell per segment and a bitmap of the cells in use.
class DenseCells {
 public:
  explicit DenseCells(Index k) : cells_(k + 1), used_(k / 64 + 1) {}

  void add_training(std::span<const Viewer> viewers, std::span<const lda::Label> labels) {
    add(viewers, labels, [](Cell& cell, Viewer viewer) {
      cell.training += {viewer.impressions, viewer.clicks};
      ++cell.user_count;
      cell.squared_impressions += static_cast<double>(viewer.impressions) * viewer.impressions;
    });
  }

  void add_held_out(std::span<const Viewer> viewers, std::span<const lda::Label> labels) {
    add(viewers, labels,
        [](Cell& cell, Viewer viewer) { cell.held_out += {viewer.impressions, viewer.clicks}; });
  }

  // Adjusts the cell `segment`, which must be in use.
  void add_offset_adjustment(lda::Label segment, double adjustment) {
    cells_[segment].offset_adjustment += adjustment;
  }

  void add(const Cell& cell) {
    used_[cell.segment / 64] |= std::uint64_t{1} << (cell.segment % 64);
    cells_[cell.segment] += cell;
  }

  // Writes the cells in use to `out` in segment order and resets them. Returns the end of the
  // output.
  Cell* flush_to(Cell* out) {
    for (Index word = 0; word < std::ssize(used_); ++word) {
      for_each_set_bit(std::exchange(used_[word], 0), [&](Index bit) {
        const auto segment = static_cast<lda::Label>(word * 64 + bit);
        *out = std::exchange(cells_[segment], {});
        out++->segment = segment;
      });
    }
    return out;
  }

 private:
  template <class Accumulate>
  void add(std::span<const Viewer> viewers, std::span<const lda::Label> labels,
           const Accumulate& accumulate_viewer) {
    Cell* const cells = cells_.data();
    std::uint64_t* const used = used_.data();
    for (const Viewer& viewer : viewers) {
      prefetch_stream(&viewer);
      const lda::Label segment = labels[viewer.user];
      used[segment / 64] |= std::uint64_t{1} << (segment % 64);
      accumulate_viewer(cells[segment], viewer);
    }
  }

  std::vector<Cell> cells_;
  std::vector<std::uint64_t> used_;
};

}  // namespace adsegment::evaluation
