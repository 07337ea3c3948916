// How caps count impressions, and the counts of a log as it was served.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "capping/window/calendar.hpp"

namespace adsegment::capping {

constexpr double kNoCap = std::numeric_limits<double>::infinity();

// A window bound to the time range of one log.
struct BoundWindow {
  WindowType type = WindowType::kCalendar;
  // The elapsed time of a window whose `type` is not kCalendar.
  double seconds = kNoCap;
  Calendar calendar;
};

struct BoundCap {
  BoundWindow window;
  Index cap;
  bool resets_on_click;
};

// The state of a pair at the time that a cap comes into force.
struct PairStart {
  // Earlier rows are served as logged, count toward caps, and are not scored.
  Index first_scored_row = 0;
  // The views, and the counted impressions, that precede the log.
  Index earlier_view_count = 0;
  Index earlier_count = 0;
};

// The counter state at one impression of a pair, as logged.
struct ImpressionState {
  Index row;
  Outcome outcome;
  // The smallest cap that serves the impression. Valid only if CapCounter::has_nested_caps().
  Index min_serving_cap;
  // The count in the current window before this impression, plus one.
  Index running_count;
  // The number of earlier views of the pair across all windows, plus one.
  Index exposure;
};

// Counting options bound to one partition of a log.
class CapCounter {
 public:
  // `log` must outlive the counter.
  CapCounter(const ImpressionLog& log, const CountingOptions& counting, const Context& context);

  const ImpressionLog& get_log() const { return *log_; }
  const CountingOptions& get_counting() const { return counting_; }
  const BoundWindow& get_window() const { return window_; }
  // Returns `other_caps` and `min_gap`, which is a rolling cap of 1.
  const std::vector<BoundCap>& get_fixed_caps() const { return fixed_caps_; }
  Outcome get_min_counted_outcome() const {
    return counting_.count == CountedEvent::kViews ? kViewed : kUnviewed;
  }
  // Returns whether each cap serves a superset of the impressions that a lower cap serves.
  bool has_nested_caps() const {
    return window_.type == WindowType::kCalendar && fixed_caps_.empty();
  }

  // Calls `visit(state)` for each logged impression of `pair`, in time order.
  template <class Visit>
  void for_each_impression(Index pair, const PairStart& start, const Visit& visit) const {
    if (window_.type == WindowType::kCalendar) {
      visit_impressions<true>(pair, start, visit);
    } else {
      visit_impressions<false>(pair, start, visit);
    }
  }

 private:
  template <bool kIsCalendar, class Visit>
  void visit_impressions(Index pair, const PairStart& start, const Visit& visit) const {
    const Block rows = log_->get_row_range(pair);
    const std::uint8_t* outcomes = log_->outcomes.items.data();
    const double* times = log_->times.data();
    const int min_counted_outcome = get_min_counted_outcome();
    const bool resets_on_click = counting_.reset_on_click;
    const bool has_periods = !counting_.per.is_lifetime();
    ImpressionState state{0, kUnviewed, 0, has_periods ? 1 : 1 + start.earlier_count,
                          1 + start.earlier_view_count};
    std::int64_t period = std::numeric_limits<std::int64_t>::min();
    // The first row that may still count, unless `kIsCalendar`.
    Index oldest_row = rows.begin;
    for (state.row = rows.begin; state.row < rows.end; ++state.row) {
      if constexpr (!kIsCalendar) {
        expire_rows(state, oldest_row);
      } else if (has_periods) {
        const std::int64_t current_period = window_.calendar.get_period(times[state.row]);
        const Index is_same_period = current_period <= period ? 1 : 0;
        period = std::max(period, current_period);
        state.min_serving_cap *= is_same_period;
        state.running_count = 1 + (state.running_count - 1) * is_same_period;
      }
      state.outcome = static_cast<Outcome>(outcomes[state.row]);
      // A blocked click cannot reset the counter, so `min_serving_cap` never decreases within a
      // period once the cap is in force.
      state.min_serving_cap = std::max(
          state.row > start.first_scored_row ? state.min_serving_cap : 0, state.running_count);
      visit(static_cast<const ImpressionState&>(state));
      state.running_count += state.outcome >= min_counted_outcome ? 1 : 0;
      state.exposure += state.outcome >= kViewed ? 1 : 0;
      if (resets_on_click && state.outcome == kClicked) {
        state.running_count = 1;
        oldest_row = state.row + 1;
      }
    }
  }

  // Removes from `state.running_count` the rows whose window has closed by `state.row`.
  void expire_rows(ImpressionState& state, Index& oldest_row) const {
    for (; oldest_row < state.row; ++oldest_row) {
      if (log_->outcomes.items[oldest_row] < get_min_counted_outcome()) continue;
      if (log_->times[state.row] < log_->times[oldest_row] + window_.seconds) return;
      if (window_.type == WindowType::kFirstImpression) {
        state.running_count = 1;
        oldest_row = state.row;
        return;
      }
      --state.running_count;
    }
  }

  const ImpressionLog* log_;
  CountingOptions counting_;
  BoundWindow window_;
  std::vector<BoundCap> fixed_caps_;
};

}  // namespace adsegment::capping
