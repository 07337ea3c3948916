// Imputes the views that a pair had before the log began. Each pair has sessions at its own
// constant rate, and the distribution of those rates is estimated from the log. A pair gets
// several imputations, at evenly spaced quantiles of its posterior predictive distribution.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "capping/log/partitioned_log.hpp"

namespace adsegment::capping {

// The imputed numbers of earlier views of one pair, each with probability 1 / `count`.
struct Imputations {
  static constexpr int kMaxCount = 16;

  std::array<std::int32_t, kMaxCount> view_counts{};
  Index count = 1;

  std::span<const std::int32_t> get_view_counts() const {
    return {view_counts.data(), view_counts.data() + count};
  }
};

class EarlierViewModel {
 public:
  // Constructs a model under which no pair has earlier views.
  EarlierViewModel() = default;
  // `unlogged_ratios` is the result of compute_unlogged_ratios().
  EarlierViewModel(const PartitionedLog& log, std::vector<double> unlogged_ratios,
                   const Context& context);

  bool is_active() const { return !unlogged_ratios_.empty(); }
  double get_impressions_per_view() const { return impressions_per_view_; }
  // `campaign` is a code of LogSummary::campaigns. The result depends only on the pair's rows and
  // ids. `view_counts` is in ascending order.
  Imputations impute_views(const ImpressionLog& log, Index user, Index pair, Code campaign) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("unlogged_ratios", self.unlogged_ratios_);
    visit("posteriors", self.posteriors_);
    visit("session_view_mean", self.session_view_mean_);
    visit("session_view_variance", self.session_view_variance_);
    visit("viewed_session_share", self.viewed_session_share_);
    visit("impressions_per_view", self.impressions_per_view_);
  }

 private:
  std::vector<double> unlogged_ratios_;
  // For each logged session count from 1, the posterior probability of each session rate.
  std::vector<double> posteriors_;
  double session_view_mean_ = 0;
  double session_view_variance_ = 0;
  double viewed_session_share_ = 0;
  double impressions_per_view_ = 1;
};

}  // namespace adsegment::capping
