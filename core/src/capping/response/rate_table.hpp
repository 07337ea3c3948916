#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "capping/response/response_model.hpp"

namespace adsegment::capping {

// The relative rates of a ResponseModel without its calendar terms, tabulated for fast lookup.
class RateTable {
 public:
  // `model` must outlive the table.
  explicit RateTable(const ResponseModel& model) : model_(&model) {
    if (!model.is_fitted) return;
    for (int level = 0; level <= kGapTermCount; ++level) {
      gap_rates_[level] = std::exp(compute_dot(model.coefficients, compute_terms(1, level)));
    }
    for (Code campaign = 0; campaign < std::ssize(model.campaigns); ++campaign) {
      for (Index exposure = 1; exposure <= kTabulatedExposureCount; ++exposure) {
        exposure_rates_.push_back(compute_exposure_rate(campaign, exposure));
      }
    }
  }

  // `campaign` is a code of LogSummary::campaigns.
  double get_rate(Code campaign, Index exposure, int gap_level) const {
    if (!model_->is_fitted) return 1;
    return gap_rates_[gap_level] *
           (exposure <= kTabulatedExposureCount
                ? exposure_rates_[campaign * kTabulatedExposureCount + exposure - 1]
                : compute_exposure_rate(campaign, exposure));
  }

 private:
  static constexpr Index kTabulatedExposureCount = 64;

  double compute_exposure_rate(Code campaign, Index exposure) const {
    return std::exp(compute_dot(model_->get_coefficients(campaign), compute_terms(exposure, 0)));
  }

  const ResponseModel* model_;
  std::array<double, kGapTermCount + 1> gap_rates_{};
  std::vector<double> exposure_rates_;
};

}  // namespace adsegment::capping
