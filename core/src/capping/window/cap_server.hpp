// Simulates an ad server that enforces a cap, one impression at a time.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "adsegment/common/interrupt.hpp"
#include "capping/window/counting.hpp"

namespace adsegment::capping {

// The number of counted impressions in the current window of one cap.
class WindowCounter {
 public:
  explicit WindowCounter(const BoundWindow& window) : window_(&window) {}

  // `earlier_count` applies to a lifetime window, and is ignored otherwise.
  void start_pair(Index earlier_count) {
    reset_count();
    period_ = window_->seconds == kNoCap ? 0 : std::numeric_limits<std::int64_t>::min();
    if (window_->seconds == kNoCap) count_ = earlier_count;
  }

  void reset_count() {
    count_ = 0;
    expiry_times_.clear();
  }

  // Returns the count at `time`, which must not decrease within a pair.
  Index advance_to(double time) {
    if (window_->type == WindowType::kCalendar) {
      const std::int64_t period = window_->calendar.get_period(time);
      if (period > period_) count_ = 0;
      period_ = std::max(period_, period);
    } else if (window_->type == WindowType::kRolling) {
      while (count_ > 0 && time >= expiry_times_.end()[-count_]) --count_;
    } else if (count_ > 0 && time >= expiry_times_.front()) {
      reset_count();
    }
    return count_;
  }

  void add_impression(double time) {
    ++count_;
    if (window_->type != WindowType::kCalendar) expiry_times_.push_back(time + window_->seconds);
  }

 private:
  const BoundWindow* window_;
  Index count_ = 0;
  std::int64_t period_ = 0;
  // The last `count_` elements belong to the impressions that still count.
  std::vector<double> expiry_times_;
};

struct ServedImpression {
  Index row;
  Outcome outcome;
  // The number of earlier served views of the pair, plus one.
  Index exposure;
  // The seconds since the last served view, or infinity if there is none.
  double gap;
};

// Holds scratch state, so each thread needs its own instance.
class CapServer {
 public:
  // `counter` must outlive the server.
  explicit CapServer(const CapCounter& counter) : counter_(&counter), count_(counter.get_window()) {
    for (const BoundCap& fixed : counter.get_fixed_caps()) fixed_counts_.emplace_back(fixed.window);
  }

  // Calls `visit(impression)` for each scored impression of `pair` that is served under `cap` and
  // the fixed caps. Returns the smallest cap that would serve the same impressions.
  template <class Visit>
  Index serve_pair(Index pair, double cap, const PairStart& start, const Visit& visit) {
    const ImpressionLog& log = counter_->get_log();
    const Block rows = log.get_row_range(pair);
    if (rows.end - rows.begin > kInterruptCheckRowCount) check_interrupt();
    count_.start_pair(start.earlier_count);
    for (WindowCounter& fixed_count : fixed_counts_) fixed_count.start_pair(start.earlier_count);
    Index exposure = 1 + start.earlier_view_count;
    Index peak_count = 0;
    double last_view_time = -kNoCap;
    for (Index row = rows.begin; row < rows.end; ++row) {
      const double time = log.times[row];
      const auto outcome = static_cast<Outcome>(log.outcomes.items[row]);
      const Index count = count_.advance_to(time);
      const bool is_allowed = advance_fixed_counts(time) && static_cast<double>(count) < cap;
      if (row >= start.first_scored_row) {
        if (!is_allowed) continue;
        peak_count = std::max(peak_count, count + 1);
        visit(ServedImpression{row, outcome, exposure, time - last_view_time});
      }
      record_impression(time, outcome);
      exposure += outcome >= kViewed ? 1 : 0;
      last_view_time = outcome >= kViewed ? time : last_view_time;
    }
    return peak_count;
  }

 private:
  static constexpr Index kInterruptCheckRowCount = 1'000;

  // Returns whether every fixed cap allows an impression at `time`.
  bool advance_fixed_counts(double time) {
    bool is_allowed = true;
    for (Index i = 0; i < std::ssize(fixed_counts_); ++i) {
      if (fixed_counts_[i].advance_to(time) >= counter_->get_fixed_caps()[i].cap)
        is_allowed = false;
    }
    return is_allowed;
  }

  void record_impression(double time, Outcome outcome) {
    if (outcome < counter_->get_min_counted_outcome()) return;
    count_.add_impression(time);
    for (WindowCounter& fixed_count : fixed_counts_) fixed_count.add_impression(time);
    if (outcome != kClicked || !counter_->get_counting().reset_on_click) return;
    count_.reset_count();
    for (Index i = 0; i < std::ssize(fixed_counts_); ++i) {
      if (counter_->get_fixed_caps()[i].resets_on_click) fixed_counts_[i].reset_count();
    }
  }

  const CapCounter* counter_;
  WindowCounter count_;
  std::vector<WindowCounter> fixed_counts_;
};

}  // namespace adsegment::capping
