// Features of a user's history: counts, recency, and clicks and cost relative to other users of the
// same ads. Each is computed over all ads and for the scored ad alone, and is 0 without history.
#pragma once

#include <array>
#include <tuple>
#include <vector>

#include "audience/history.hpp"

namespace adsegment::targeting {

// The features of one user and one ad. The user's features over all ads have two more.
constexpr Index kPairFeatureCount = 7;
constexpr Index kUserHistoryFeatureCount = kPairFeatureCount + 2;

struct PairFeatures {
  Code ad;
  std::array<float, kPairFeatureCount> values;

  // Returns the dot product of `values` with every `stride`-th element of `weights`.
  float compute_score(const float* weights, Index stride) const {
    float sum = 0;
    for (Index i = 0; i < kPairFeatureCount; ++i) sum += values[i] * weights[i * stride];
    return sum;
  }
};

// The reference values of history features. They depend only on events before the split.
struct HistoryBaselines {
  // Per impression.
  struct Rates {
    double clicks = 0;
    double cost = 0;

    static constexpr std::tuple kStoredMembers{&Rates::clicks, &Rates::cost};
  };

  Dictionary ads;
  Array<Rates> ad_rates;
  // The rates of an ad that is not in `ads`.
  Rates overall_rates;
  // The unit of recency, in the log's time unit.
  double age_unit = 1;
  // The split.
  double end_time = 0;
  bool times_are_timestamps = true;

  bool is_present() const { return ads.size() > 0; }
  bool has_cost() const { return overall_rates.cost > 0; }
  void validate_fields(const Validator& validator) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("ads", self.ads);
    visit("ad_rates", self.ad_rates);
    visit("overall_rates", self.overall_rates);
    visit("age_unit", self.age_unit);
    visit("end_time", self.end_time);
    visit("are_timestamps", self.times_are_timestamps);
  }
};

HistoryBaselines fit_history_baselines(const audience::History& history);

// Computes the features of the users of `history`, which must outlive the encoder.
class HistoryEncoder {
 public:
  HistoryEncoder(const HistoryBaselines& baselines, const audience::History& history);

  bool has_history(Index user) const { return !history_->exposures[user].empty(); }
  // Requires has_history(`user`).
  std::array<float, kUserHistoryFeatureCount> compute_user_features(Index user) const;
  // Returns log((clicks + 1) / (expected clicks + 1)): the smoothed past CTR of `user`, relative to
  // that of the ads seen.
  float compute_past_ctr(Index user) const;
  // Returns each user's features for each of `ads` in the user's history, sorted by code in `ads`.
  RaggedArray<PairFeatures> compute_pair_features(const Dictionary& ads,
                                                  const Context& context) const;

 private:
  struct Totals;
  Totals sum_exposures(std::span<const audience::PastExposure> exposures) const;

  const audience::History* history_;
  HistoryBaselines::Rates overall_rates_;
  double age_unit_;
  // Indexed by the ad codes of `history_`.
  std::vector<HistoryBaselines::Rates> ad_rates_;
};

}  // namespace adsegment::targeting
