// A bounded sample of whole pairs, on which response models are fitted. Users are chosen by hash.
// Pairs with a click are sampled at a higher rate, since they carry most of the information.
#pragma once

#include <cstdint>
#include <vector>

#include "capping/response/earlier_views.hpp"
#include "capping/response/log_statistics.hpp"

namespace adsegment::capping {

// The first rows of one pair.
struct PairHistory {
  Index row_count;
  const double* times;
  const std::uint8_t* outcomes;
  // May be null unless a cost model is being fitted.
  const double* costs;
  const Imputations* imputations;
};

struct SamplingRates {
  double pair_rate = 1;
  // At least `pair_rate`.
  double clicked_pair_rate = 1;
};

// Returns a number in [0, 1). A pair is sampled if its user's number is below the sampling rate.
double get_sampling_position(const ImpressionLog& log, Index user);

struct ResponseSample {
  struct Pair {
    double position;
    // A code of LogSummary::campaigns.
    Index campaign;
    Block rows;
    Index click_count;
    Imputations imputations;
  };

  SamplingRates rates;
  // Sorted by campaign and position, so that no result depends on the partitioning.
  std::vector<Pair> pairs;
  std::vector<double> times;
  std::vector<std::uint8_t> outcomes;
  // Empty unless costs vary within some pair.
  std::vector<double> costs;

  PairHistory get_history(const Pair& pair) const {
    return {pair.rows.end - pair.rows.begin, &times[pair.rows.begin], &outcomes[pair.rows.begin],
            costs.empty() ? nullptr : &costs[pair.rows.begin], &pair.imputations};
  }
  // Returns the inverse of the sampling rate of `pair`, relative to that of a clicked pair.
  double get_weight(const Pair& pair) const {
    return pair.click_count > 0 ? 1 : rates.clicked_pair_rate / rates.pair_rate;
  }
  ResponseSample& operator+=(const ResponseSample& other);

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("pairs", self.pairs);
    visit("times", self.times);
    visit("outcomes", self.outcomes);
    visit("costs", self.costs);
  }
};

ResponseSample sample_pairs(const PartitionedLog& log, const LogStatistics& statistics,
                            const CampaignPrices& prices, const EarlierViewModel& earlier_views,
                            const Context& context);

}  // namespace adsegment::capping
