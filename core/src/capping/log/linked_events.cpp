#include "capping/log/linked_events.hpp"

#include "adsegment/common/interrupt.hpp"
#include "capping/log/impression_rows.hpp"

namespace adsegment::capping {
namespace {

TableReader make_event_reader(const char* name, const Frame& frame, const ColumnMap& columns) {
  return {name, frame, {"event", "user", "ad", "campaign", "time", "cost", "value"}, columns};
}

TableLink link_requests(const TableReader& requests, const KeyedTable& impressions,
                        bool times_are_instants, audience::Removals& removed,
                        const Context& context) {
  Array<double> times;
  if (const auto field = requests.read_optional_field("time")) {
    times = read_comparable_times(*field, times_are_instants, context);
  }
  const KeyedTable table(requests, requests.read_required_field("event"), times, context);
  const Buffer<Index> impression_rows = impressions.find_rows(table.get_ids());
  Index unserved_count = 0;
  for (const Index row : make_interruptible_range(std::ssize(impression_rows))) {
    unserved_count += impression_rows[row] < 0 && !table.is_duplicate(row) ? 1 : 0;
  }
  record_dropped_rows(removed, "duplicate_request", table.get_duplicate_count());
  record_dropped_rows(removed, "request_without_impression", unserved_count);
  return {&requests, table.find_rows(impressions.get_ids()), "impression_without_request"};
}

}  // namespace

EventReaders::EventReaders(const EventTables& tables, const ColumnMap& columns)
    : impressions(make_event_reader("impressions", tables.impressions, columns)),
      clicks(make_event_reader("clicks", tables.clicks, columns)) {
  if (tables.requests) requests = make_event_reader("requests", *tables.requests, columns);
  if (tables.views) views = make_event_reader("views", *tables.views, columns);
  if (tables.ads) ads = make_event_reader("ads", *tables.ads, columns);
}

LinkedEvents::LinkedEvents(const EventTables& tables, const ColumnMap& columns,
                           const Context& context)
    : EventReaders(tables, columns),
      times(read_times(impressions.read_required_field("time"), context)) {
  if (has_event_ids())
    events.emplace(impressions, impressions.read_required_field("event"), times.values, context);
  if (requests && events) {
    links.add(link_requests(*requests, *events, times.are_timestamps, removed, context));
  }
  if (ads) {
    ad_index.emplace(*ads, ads->read_required_field("ad"), Array<double>(), context);
    if (tables.counts_duplicate_ads)
      record_dropped_rows(removed, "duplicate_ad", ad_index->get_duplicate_count());
    links.add({&*ads, ad_index->find_rows(read_ids(links.get_required_field("ad"), context)),
               "impression_of_unknown_ad"});
  }
}

}  // namespace adsegment::capping
