#include "capping/response/stratum_sums.hpp"

#include <numeric>

namespace adsegment::capping {

void StratumSums::add_pair(const PairHistory& history, double weight, TermMatrix* second_moments) {
  const bool is_cost = response_ == Response::kCosts;
  const double mean_cost =
      is_cost ? std::accumulate(history.costs, history.costs + history.row_count, 0.0) /
                    static_cast<double>(history.row_count)
              : 1;
  if (!(mean_cost > 0)) return;
  Index exposure = 1;
  double last_view_time = -kNoCap;
  for (Index row = 0; row < history.row_count; ++row) {
    const bool is_viewed = history.outcomes[row] >= kViewed;
    if (!is_viewed && !is_cost) continue;
    const double time = history.times[row];
    auto [rate, terms] = compute_mean_response(*coefficients_, *history.imputations, exposure,
                                               get_gap_level(time - last_view_time));
    range_.set_calendar_terms(terms, time);
    rate *= weight * std::exp(std::inner_product(terms.begin() + kCapTermCount, terms.end(),
                                                 coefficients_->begin() + kCapTermCount, 0.0));
    const double click_count = history.outcomes[row] == kClicked ? 1 : 0;
    const double amount = weight * (is_cost ? history.costs[row] / mean_cost : click_count);
    row_count_ += 1;
    rate_ += rate;
    add_scaled(rate_terms_, terms, rate);
    if (amount > 0) {
      amount_ += amount;
      scaled_squares_ += amount * amount / rate;
      add_scaled(amount_terms_, terms, amount);
    }
    for (int i = 0; second_moments != nullptr && i < kTermCount; ++i) {
      const double scale = rate * terms[i];
      if (scale == 0) continue;
      for (int j = i; j < kTermCount; ++j) (*second_moments)[i][j] += scale * terms[j];
    }
    if (!is_viewed) continue;
    ++exposure;
    last_view_time = time;
  }
}

Terms StratumSums::compute_score() const {
  Terms score = amount_terms_;
  if (amount_ > 0) add_scaled(score, rate_terms_, -amount_ / rate_);
  return score;
}

void StratumSums::add_information(TermMatrix& information, const TermMatrix& second_moments) const {
  if (amount_ == 0) return;
  const double level = amount_ / rate_;
  for (int i = 0; i < kTermCount; ++i) {
    const double mean = rate_terms_[i] / rate_;
    for (int j = i; j < kTermCount; ++j) {
      information[i][j] += level * (second_moments[i][j] - mean * rate_terms_[j]);
    }
  }
}

double StratumSums::compute_pearson_statistic() const {
  return amount_ > 0 ? scaled_squares_ * rate_ / amount_ - amount_ : 0;
}

}  // namespace adsegment::capping
