// The curve of one pair under a rolling or first-impression window, if nothing is reweighted or
// reset. Each cap needs its own pass. A pass jumps from one counted impression to the next that is
// served, so its time is proportional to the number served and not to the number of rows.
#pragma once

#include <cstdint>
#include <vector>

#include "capping/replay/replay_context.hpp"
#include "capping/replay/totals.hpp"

namespace adsegment::capping {

// Holds scratch state, so each thread needs its own instance.
class WindowCurve {
 public:
  explicit WindowCurve(const ReplayContext& replay) : replay_(&replay) {}

  // Selects `pair`, which must have no click and no fixed cap.
  void load_pair(Index pair, Index first_scored_row);
  // Returns the impressions, views and cost of the scored rows that `cap` serves.
  Totals serve_pair(Index cap);

 private:
  // Row indices are relative to the pair's first row.
  struct CountedRow {
    std::int32_t row;
    // The first row at or after the end of a window that opens at `row`.
    std::int32_t expiry_row;
  };
  // Sums over the rows before one row.
  struct Prefix {
    std::int32_t counted_count;
    std::int32_t view_count;
    double cost;
  };

  template <WindowType kType>
  Totals serve_windows(std::int32_t cap);

  const ReplayContext* replay_;
  std::int32_t row_count_ = 0;
  std::int32_t first_scored_row_ = 0;
  // Ends with a sentinel for the last row, at index prefixes_[row_count_].counted_count.
  std::vector<CountedRow> counted_;
  std::vector<Prefix> prefixes_;
  // The expiry rows of the served counted impressions, for a rolling window.
  std::vector<std::int32_t> served_expiry_rows_;
};

}  // namespace adsegment::capping
