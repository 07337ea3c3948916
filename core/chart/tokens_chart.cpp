#include "chart/tokens_chart.hpp"

#include <algorithm>

#include "adsegment/common/error.hpp"
#include "chart/layout.hpp"
#include "common/sequence.hpp"
#include "lda/segment_names.hpp"
#include "lda/tables.hpp"

namespace adsegment::chart {
namespace {

std::vector<Index> find_largest_segments(const lda::LdaModel& model) {
  auto segments = argsort_descending<Index>(model.segment_sizes);
  segments.erase(std::find(segments.begin(), segments.end(), 0));
  segments.resize(std::min(std::ssize(segments), kMaxPanels));
  std::sort(segments.begin(), segments.end());
  return segments;
}

}  // namespace

Chart make_tokens_chart(const lda::LdaModel& model, Index token_count, std::vector<Index> segments,
                        const Context& context) {
  if (std::ssize(segments) > kMaxPanels) {
    throw InputError("`segments` names more than fit in a chart. Give at most " +
                     format_integer(kMaxPanels) + " at a time.");
  }
  Chart chart;
  chart.title = "Each segment's most distinctive tokens";
  chart.x = {"Probability of the token in the segment", "percent"};
  if (segments.empty()) {
    segments = find_largest_segments(model);
    if (std::ssize(segments) < model.topics.size()) {
      chart.notes = {"The " + format_integer(kMaxPanels) + " largest of " +
                     format_count(model.topics.size(), "segment") + "."};
    }
  }
  const Table token_table =
      lda::make_top_token_table(model, token_count, TokenRanking::kRelevance, context);
  const Column& segment_column = token_table["segment"];
  chart.select_series("Probability", get_series_style(0), false);
  // All bars share one descending y axis, and each panel shows a separate range of that axis.
  double y = 0;
  Index panel_count = 0;
  for (const Index segment : segments) {
    const double panel_start_y = y;
    for (Index row = 0; row < token_table.get_row_count(); ++row) {
      if (segment_column.get_number(row) != static_cast<double>(segment)) continue;
      if (y == panel_start_y) {
        chart.start_panel(
            format_label(Column(Strings{lda::get_segment_name(model, segment)}), 0, 24) + "\n" +
            format_count(model.segment_sizes[segment], "user"));
        ++panel_count;
      }
      y -= 1;
      chart.add_mark(Mark::kBar, {0, y - 0.4},
                     {token_table["probability"].get_number(row), y + 0.4});
      chart.y.ticks.push_back({y, format_label(token_table["token"], row, 16)});
    }
    y -= static_cast<double>(token_count);
  }
  if (panel_count == 0)
    throw InputError("These segments hold no tokens. Name others in `segments`.");
  arrange_panels(chart, panel_count, 0.7 + 0.2 * static_cast<double>(token_count));
  return chart;
}

}  // namespace adsegment::chart
