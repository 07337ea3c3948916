// An ad server's event tables, with each impression linked to its request and its ad.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "capping/log/keyed_table.hpp"
#include "capping/log/log.hpp"
#include "capping/log/take_rows.hpp"

namespace adsegment::capping {

struct EventTables {
  std::optional<Frame> requests;
  Frame impressions;
  std::optional<Frame> views;
  Frame clicks;
  std::optional<Frame> ads;
  // The ads table is broadcast to every partition, so only one partition counts its duplicates.
  bool counts_duplicate_ads = true;
};

struct EventReaders {
  TableReader impressions;
  TableReader clicks;
  std::optional<TableReader> requests;
  std::optional<TableReader> views;
  std::optional<TableReader> ads;

  EventReaders(const EventTables& tables, const ColumnMap& columns);

  // Returns whether the impressions have event ids, or need them to join requests or views.
  bool has_event_ids() const { return requests || views || impressions.has_column("event"); }
};

// A left join from the impressions to the table of `reader`.
struct TableLink {
  const TableReader* reader;
  // The joined row for each impression, or -1. Unset for the impressions table itself.
  std::optional<Array<Index>> rows;
  // The removal rule under which an impression with no joined row is counted.
  std::string orphan_rule;

  // Returns `field`, a column of the joined table, with one row per impression.
  Field align_field(const Field& field) const { return rows ? take_rows(field, *rows) : field; }
};

class TableLinks {
 public:
  explicit TableLinks(const TableReader& impressions) : links_{{&impressions, std::nullopt, ""}} {}
  void add(TableLink link) { links_.push_back(std::move(link)); }

  // Returns the first link whose table has a column for `role`, or nullptr.
  const TableLink* find_source(const std::string& role) const {
    const auto found = std::find_if(links_.begin(), links_.end(), [&](const TableLink& link) {
      return link.reader->has_column(role);
    });
    return found == links_.end() ? nullptr : &*found;
  }
  std::optional<Field> get_optional_field(const std::string& role) const {
    if (find_source(role) == nullptr) return std::nullopt;
    return get_required_field(role);
  }
  Field get_required_field(const std::string& role) const {
    const TableLink& link = find_source(role) == nullptr ? links_.front() : *find_source(role);
    return link.align_field(link.reader->read_required_field(role));
  }

  // Returns the extra columns of all tables, and the ad id. If names collide, the first table takes
  // precedence.
  std::vector<TableReader::LazyField> get_extra_columns() const {
    std::vector<TableReader::LazyField> extra_columns;
    if (find_source("ad") != nullptr)
      extra_columns.emplace_back("ad", [this] { return get_required_field("ad"); });
    for (const TableLink& link : links_) {
      for (const TableReader::LazyField& column : link.reader->get_extra_fields()) {
        const auto has_same_name = [&](const auto& existing) {
          return existing.first == column.first;
        };
        if (std::any_of(extra_columns.begin(), extra_columns.end(), has_same_name)) continue;
        extra_columns.emplace_back(column.first,
                                   [&link, column] { return link.align_field(column.second()); });
      }
    }
    return extra_columns;
  }

 private:
  std::vector<TableLink> links_;
};

struct LinkedEvents : EventReaders {
  Times times;
  // Set if has_event_ids().
  std::optional<KeyedTable> events;
  std::optional<KeyedTable> ad_index;
  // Holds pointers to the readers of this object, which is therefore not copyable.
  TableLinks links{impressions};
  audience::Removals removed;

  LinkedEvents(const EventTables& tables, const ColumnMap& columns, const Context& context);
  LinkedEvents(const LinkedEvents&) = delete;
  LinkedEvents& operator=(const LinkedEvents&) = delete;
};

}  // namespace adsegment::capping
