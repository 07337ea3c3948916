// Trains the score model in two stages: weights shared by all ads, then per-ad coefficients added
// to them. The coefficients' prior variances are pooled over ads, so an ad with little data stays
// near the shared weights.
#pragma once

#include <cstdint>
#include <vector>

#include "targeting/exposure_affinity.hpp"
#include "targeting/regression.hpp"

namespace adsegment::targeting {

// Scores within this distance of each other are tied: about 2% in odds or in clicks per cost.
constexpr double kScoreTieTolerance = 0.02;

struct AdFit {
  // Offsets from the shared weights. The exposure affinity term is folded into the segment
  // coefficients.
  std::vector<Term> coefficients;
  // The shared intercept plus the ad's.
  double intercept = 0;
};

class ScoreTrainer {
 public:
  // Fits the shared weights and prior variances, ignoring the events in `held_out_fold` (which may
  // be kNoFold). `log` must outlive the trainer, and its offsets must be per cost if and only if
  // `objective` is kCpc.
  ScoreTrainer(const evaluation::FoldedEvents& log, Index held_out_fold, FeatureLayout layout,
               UserFeatures users, Objective objective, std::uint64_t seed, const Context& context);

  const std::vector<float>& get_shared_weights() const { return shared_weights_; }
  // Returns shared weights that rank users without regard to the ad.
  std::vector<float> fit_user_weights(const Context& context) const;
  // Fits `ad`, and writes the linear score minus the intercept of each of its viewers to `scores`,
  // which is parallel to the viewers of the log. Training viewers get leave-one-out scores.
  AdFit fit(Index ad, std::span<float> scores, const Context& context) const;

 private:
  struct AdViewers {
    Index ad;
    // Indices into the viewers of the log.
    std::vector<Index> indices;
    ExposureAffinity affinity;
    double ctr;
    // Inverse sampling probability of a viewer without clicks.
    double unclicked_weight = 1;
  };

  AdViewers collect_viewers(Index ad) const;
  // Like collect_viewers(), but downsamples the viewers without clicks if `ad` has very many.
  AdViewers sample_viewers(Index ad) const;
  // Appends the terms of the viewer `index` to `design`, and returns an unweighted row whose offset
  // includes the score under `weights`. Omits the history of the user and ad unless
  // `has_pair_terms`.
  DesignMatrix::Row begin_row(DesignMatrix& design, const AdViewers& viewers, Index index,
                              std::span<const float> weights, bool has_pair_terms) const;
  ClickRegression build_regression(const AdViewers& viewers) const;
  std::vector<float> fit_shared_weights(bool has_pair_terms, const Context& context) const;
  void fit_variances(const Context& context);

  const evaluation::FoldedEvents* log_;
  Index held_out_fold_;
  FeatureLayout layout_;
  UserFeatures users_;
  Objective objective_;
  std::uint64_t key_;
  std::vector<double> mean_memberships_;
  std::vector<float> shared_weights_;
  Variances variances_;
};

}  // namespace adsegment::targeting
