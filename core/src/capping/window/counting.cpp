#include "capping/window/counting.hpp"

namespace adsegment::capping {

CapCounter::CapCounter(const ImpressionLog& log, const CountingOptions& counting,
                       const Context& context)
    : log_(&log), counting_(counting) {
  const auto bind_window = [&](const Duration& per, WindowType type,
                               const char* parameter) -> BoundWindow {
    if (per.is_lifetime()) return {};
    validate_timestamps(log, parameter);
    if (type != WindowType::kCalendar) return {type, per.get_seconds(), {}};
    return {type, per.get_seconds(), Calendar(log, per, counting.tz, counting.week_start, context)};
  };
  window_ = bind_window(counting.per, counting.window, "per");
  for (const FixedCap& fixed : counting.other_caps) {
    fixed_caps_.push_back(
        {bind_window(fixed.per, fixed.window.value_or(counting.window), "other_caps"), fixed.cap,
         counting.reset_on_click});
  }
  if (counting.has_min_gap()) {
    fixed_caps_.push_back(
        {bind_window(counting.min_gap, WindowType::kRolling, "min_gap"), 1, false});
  }
}

}  // namespace adsegment::capping
