#include "capping/window/other_caps.hpp"

#include <algorithm>
#include <tuple>

#include "adsegment/common/error.hpp"
#include "adsegment/common/limits.hpp"
#include "table/reader.hpp"

namespace adsegment::capping {
namespace {

constexpr const char* kOtherCapsLabel = "`other_caps`";

// Returns the text in `row` of `field`, or the number as text.
std::string get_cell_text(const Field& field, Index row) {
  return field.column.is_text() ? std::string(field.column.get_text(row))
                                : format_number(field.column.get_number(row));
}

WindowType parse_window_type(const Field& field, Index row) {
  const Strings names = get_window_type_names();
  const auto found = std::find(names.begin(), names.end(), get_cell_text(field, row));
  if (found == names.end()) {
    field.throw_row_error(row, quote_text(get_cell_text(field, row)) + " is not a window. Give " +
                                   format_quoted_list(names, "or") + ".");
  }
  return static_cast<WindowType>(found - names.begin());
}

void append_cap(std::vector<FixedCap>& caps, const std::string& per,
                std::optional<WindowType> window, double cap) {
  const Duration duration = parse_duration(per, "other_caps");
  if (cap == kNoCap) return;
  if (is_missing(cap) || cap < 1 || cap > kMaxCount || !is_integer(cap)) {
    throw InputError("`other_caps` has " + (is_missing(cap) ? "no number" : format_number(cap)) +
                     " for " + quote_text(per) + ". Give a whole number from 1 to " +
                     format_integer(kMaxCount) + ".");
  }
  caps.push_back({duration, static_cast<Index>(cap), window});
}

}  // namespace

std::vector<FixedCap> read_other_caps(const Frame& frame, const Context& context) {
  std::vector<FixedCap> caps;
  const TableReader table(kOtherCapsLabel, frame, {"per", "cap", "window"});
  if (table.has_column("per") || table.has_column("cap") || frame.source) {
    const Field durations = table.read_required_field("per");
    const Array<double> counts = read_numbers(table.read_required_field("cap"), context);
    const std::optional<Field> windows = table.read_optional_field("window");
    for (Index row = 0; row < counts.size(); ++row) {
      append_cap(caps, get_cell_text(durations, row),
                 windows ? std::optional(parse_window_type(*windows, row)) : std::nullopt,
                 counts[row]);
    }
  } else {
    for (Index i = 0; i < std::ssize(frame.names); ++i) {
      const Column count = frame.fetch_column(i);
      append_cap(caps, frame.names[i], std::nullopt,
                 count.size() == 1 ? count.get_number(0) : kMissing);
    }
  }
  std::sort(caps.begin(), caps.end(), [](const FixedCap& a, const FixedCap& b) {
    return std::tuple(a.per.get_seconds(), a.per.unit, a.window, a.cap) <
           std::tuple(b.per.get_seconds(), b.per.unit, b.window, b.cap);
  });
  return caps;
}

}  // namespace adsegment::capping
