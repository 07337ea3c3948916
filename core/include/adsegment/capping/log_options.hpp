#pragma once

#include <optional>

#include "adsegment/table/options.hpp"
#include "adsegment/table/table.hpp"

namespace adsegment {

struct ImpressionLogOptions {
  // Clicks that precede the log. Columns: user, campaign, time.
  std::optional<Frame> history = {};
  // The additional columns to keep as features. Defaults to all columns of a supported type.
  std::optional<Strings> features = {};
  InputOptions input = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("history", self.history);
    visit("features", self.features, NameList{});
    visit(self.input);
  }
};

// The optional tables of join_events().
struct EventTables {
  // Columns: event, and any of user, ad and campaign that the impressions lack.
  std::optional<Frame> requests = {};
  // Column: event. If unset, every impression counts as viewed.
  std::optional<Frame> views = {};
  // Columns: ad, campaign.
  std::optional<Frame> ads = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("requests", self.requests);
    visit("views", self.views);
    visit("ads", self.ads);
  }
};

// How a cap function reads the tables that accompany its log.
struct CapInputOptions {
  // Adds the feature "segment" to the log. Columns: user, segment.
  std::optional<Frame> segments = {};
  // The columns of `segments`, or of a table of counts, whose names differ from their roles.
  ColumnMap columns = {};

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("segments", self.segments);
    visit("columns", self.columns);
  }
};

}  // namespace adsegment
