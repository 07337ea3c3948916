#include "capping/log/join_events.hpp"

#include <algorithm>
#include <utility>

#include "capping/log/responses.hpp"
#include "capping/log/take_rows.hpp"

namespace adsegment::capping {
namespace {

// Returns each impression's row index, or -1 if the impression is a duplicate or lacks a linked row
// that supplies its user or campaign. Counts the dropped rows in `removed`.
Array<Index> find_complete_rows(Index row_count, const TableLinks& links,
                                const std::optional<KeyedTable>& events,
                                audience::Removals& removed) {
  std::vector<const TableLink*> required_links{links.find_source("user")};
  const TableLink* campaign_link = links.find_source("campaign");
  if (campaign_link != nullptr && campaign_link->reader->get_table_name() == "ads")
    required_links.push_back(links.find_source("ad"));
  required_links.push_back(campaign_link);

  Buffer<Index> rows(row_count);
  for (const Index row : make_interruptible_range(row_count))
    rows[row] = events && events->is_duplicate(row) ? -1 : row;
  record_dropped_rows(removed, "duplicate_impression", events ? events->get_duplicate_count() : 0);
  for (const TableLink* link : required_links) {
    if (link == nullptr || !link->rows) continue;
    Index orphan_count = 0;
    for (Index& row : make_interruptible_range(rows)) {
      if (row < 0 || (*link->rows)[row] >= 0) continue;
      row = -1;
      ++orphan_count;
    }
    record_dropped_rows(removed, link->orphan_rule, orphan_count);
  }
  return rows;
}

}  // namespace

ImpressionLog join_events(const EventTables& tables, const LogOptions& options,
                          const Context& context) {
  LinkedEvents linked(tables, options.columns, context);
  const TableLinks& links = linked.links;
  const TableReader& clicks = linked.clicks;
  const auto& views = linked.views;
  const auto& ads = linked.ads;
  const auto& events = linked.events;
  const auto& ad_index = linked.ad_index;
  ImpressionRows rows;
  rows.times = std::move(linked.times);
  rows.removed = linked.removed;
  const Index row_count = rows.times.values.size();
  context.advance_progress(0.3);

  const Array<Index> complete_rows = find_complete_rows(row_count, links, events, rows.removed);
  const Field users = take_rows(links.get_required_field("user"), complete_rows);
  read_pairs(rows, users, links.get_required_field("campaign"), options.unknown_users,
             std::count(complete_rows.begin(), complete_rows.end(), -1), context);
  rows.costs = read_row_prices(links.get_optional_field("cost"), context);
  rows.values = read_row_prices(links.get_optional_field("value"), context);
  rows.extra_columns = links.get_extra_columns();

  rows.outcomes.assign(row_count, views ? kUnviewed : kViewed);
  if (views && events) attach_views(rows, *events, *views, context);
  const auto get_clicked_campaigns = [&] {
    if (clicks.has_column("campaign") || !clicks.has_column("ad") || !ads || !ad_index) {
      return clicks.read_required_field("campaign");
    }
    return take_rows(ads->read_required_field("campaign"),
                     ad_index->find_rows(read_ids(clicks.read_required_field("ad"), context)));
  };
  attach_clicks(rows, events, clicks, get_clicked_campaigns, context);
  context.advance_progress(0.3);

  std::vector<const TableReader*> readers{&linked.impressions, &clicks};
  for (const auto* reader : {&std::as_const(linked.requests), &views, &ads}) {
    if (*reader) readers.push_back(&**reader);
  }
  return build_log(std::move(rows), options, readers, context.make_subcontext(0.4));
}

}  // namespace adsegment::capping
