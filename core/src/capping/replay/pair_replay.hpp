// Replays one pair at a time, and weights its clicks and costs to the history under the cap.
#pragma once

#include <vector>

#include "capping/replay/replay_context.hpp"
#include "capping/replay/totals.hpp"
#include "capping/window/cap_server.hpp"

namespace adsegment::capping {

struct PairResult {
  Totals totals;
  Sensitivities sensitivities;
};

// Holds scratch state, so each thread needs its own instance.
class PairReplay {
 public:
  explicit PairReplay(const ReplayContext& replay) : replay_(&replay), server_(replay.counter) {}

  // Selects `pair` for all following calls.
  void load_pair(Index pair);

  const LoggedTotals& get_logged() const { return logged_; }
  const Imputations& get_imputations() const { return imputations_; }
  Index get_first_scored_row() const { return first_scored_row_; }
  // Returns whether the pair has a click, before or after the split.
  bool has_click() const { return has_click_; }
  // Returns whether any scored click or cost of the pair is reweighted.
  bool is_weighted() const { return is_weighted_; }
  // Adds the pair's first-order effect on the click model to `influence`. Returns whether it has
  // any.
  bool add_influence(Sensitivity& influence) const;

  // Sets `result` to the pair's totals under `cap`, averaged over its imputations. Returns the
  // smallest cap with the same result.
  Index serve_pair(double cap, PairResult& result);

  // Adds the impression in `row`, served at `exposure` and its logged gap, with the probability
  // `share`. Requires is_weighted().
  void add_weighted_row(Totals& totals, Sensitivities& sensitivities, Index row, Index exposure,
                        double share) const {
    add_row(totals, sensitivities, row, exposure, logged_rows_[row - rows_.begin].gap_level, share);
  }

 private:
  // An impression's modelled rates as it was logged.
  struct LoggedRow {
    Index exposure;
    int gap_level;
    MeanResponse click;
    MeanResponse cost;
  };

  void sum_logged_rows();
  void model_logged_rows();
  void add_row(Totals& totals, Sensitivities& sensitivities, Index row, Index exposure,
               int gap_level, double share) const;

  const ReplayContext* replay_;
  CapServer server_;
  Index pair_ = 0;
  Block rows_{};
  Index first_scored_row_ = 0;
  Imputations imputations_;
  bool has_click_ = false;
  bool is_weighted_ = false;
  LoggedTotals logged_;
  // Parallel to the pair's rows. Valid only if `is_weighted_`, and only for the weighted rows.
  std::vector<LoggedRow> logged_rows_;
};

}  // namespace adsegment::capping
