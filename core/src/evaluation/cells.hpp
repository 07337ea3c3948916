#pragma once

#include <cstdint>
#include <tuple>

#include "evaluation/folds.hpp"
#include "lda/scoring.hpp"

namespace adsegment::evaluation {

struct Counts {
  Index impressions = 0;
  Index clicks = 0;

  Counts& operator+=(const Counts& other) {
    impressions += other.impressions;
    clicks += other.clicks;
    return *this;
  }
  bool is_valid() const { return clicks >= 0 && clicks <= impressions; }
  double compute_ctr() const {
    return static_cast<double>(clicks) / static_cast<double>(impressions);
  }

  static constexpr std::tuple kStoredMembers{&Counts::impressions, &Counts::clicks};
};

// One ad's counts in one segment. Segment selection never reads `held_out`.
struct Cell {
  lda::Label segment = 0;
  std::int32_t user_count = 0;
  Counts training;
  Counts held_out;
  // Sum over training users of their squared impression counts.
  double squared_impressions = 0;
  // Sum over training users of their offset (see audience::OffsetModel) minus their impressions.
  double offset_adjustment = 0;

  double get_offset() const {
    return static_cast<double>(training.impressions) + offset_adjustment;
  }
  Cell& operator+=(const Cell& other) {
    user_count += other.user_count;
    training += other.training;
    held_out += other.held_out;
    squared_impressions += other.squared_impressions;
    offset_adjustment += other.offset_adjustment;
    return *this;
  }
};

// Each ad's cells in ascending segment order. Cells with no impressions are omitted.
using Cells = RaggedArray<Cell>;

constexpr Index kNoFold = -1;

struct AdTotals {
  Counts counts;
  // Clicks per unit of offset, or 0 if the ad has no impressions.
  double ctr = 0;
  // Effective user count per impression: (sum of impressions) / (sum of squared impressions) over
  // users. Uneven impression counts reduce the effective sample size.
  double users_per_impression = 0;

  double compute_expected_clicks(const Cell& cell) const { return cell.get_offset() * ctr; }
};

AdTotals compute_training_totals(std::span<const Cell> cells);

}  // namespace adsegment::evaluation
