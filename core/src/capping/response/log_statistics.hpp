// The statistics of a log that a replay needs before it serves any impression.
#pragma once

#include <vector>

#include "capping/replay/prices.hpp"
#include "capping/window/count_support.hpp"
#include "capping/window/counting.hpp"

namespace adsegment::capping {

// Response models use only this many impressions of a pair, so that robots cannot dominate them.
constexpr Index kMaxModelRowsPerPair = 1'000;

// Sums of powers of click values.
struct ValueMoments {
  double count = 0;
  double squares = 0;
  double cubes = 0;

  void add_value(double value) { *this += {1, value * value, value * value * value}; }
  ValueMoments& operator+=(const ValueMoments& other) {
    return *this = {count + other.count, squares + other.squares, cubes + other.cubes};
  }
};

struct CampaignStatistics {
  double first_time = kNoCap;
  double last_time = -kNoCap;
  // Lifetime counts.
  PeakCounts impressions;
  PeakCounts views;

  CampaignStatistics& operator+=(const CampaignStatistics& other);

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("first_time", self.first_time);
    visit("last_time", self.last_time);
    visit("impressions", self.impressions);
    visit("views", self.views);
  }
};

// Additive over users.
struct LogStatistics {
  struct Sums {
    // The rows that a response model may use: of all pairs, and of the pairs with a click.
    Index model_row_count = 0;
    Index clicked_model_row_count = 0;
    // The number of pairs whose impressions differ in cost.
    Index varying_cost_pair_count = 0;
    ValueMoments click_values;

    Sums& operator+=(const Sums& other);
  };

  // Indexed by the codes of CampaignPrices::campaigns.
  partition::ElementwiseSum<CampaignStatistics> campaigns;
  Sums sums;

  LogStatistics& operator+=(const LogStatistics& other) {
    campaigns += other.campaigns;
    sums += other.sums;
    return *this;
  }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("campaigns", self.campaigns);
    visit("sums", self.sums);
  }
};

// Sets each campaign's time range only if `needs_times`, since times are the largest array to read.
LogStatistics compute_log_statistics(const PartitionedLog& log, const CampaignPrices& prices,
                                     bool needs_times, const Context& context);

}  // namespace adsegment::capping
