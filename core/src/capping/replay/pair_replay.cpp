#include "capping/replay/pair_replay.hpp"

#include <algorithm>

namespace adsegment::capping {
namespace {

// Returns the derivative of the log of a weight: the terms under the cap minus the logged terms.
Sensitivity compute_log_weight_sensitivity(const ResponseModel& model, Code campaign,
                                           const MeanResponse& logged, Index exposure,
                                           int gap_level) {
  const Terms terms = compute_terms(exposure, gap_level);
  Sensitivity sensitivity{};
  for (int i = 0; i < kCapTermCount; ++i) sensitivity[i] = terms[i] - logged.terms[i];
  sensitivity.back() = sensitivity[0] * model.campaigns[campaign].standard_error;
  return sensitivity;
}

}  // namespace

void PairReplay::load_pair(Index pair) {
  const ReplayOptions& options = *replay_->options;
  pair_ = pair;
  rows_ = replay_->get_log().get_row_range(pair);
  first_scored_row_ = replay_->find_first_scored_row(pair);
  if (options.earlier_views.is_active()) imputations_ = replay_->impute_views(pair);
  sum_logged_rows();
  is_weighted_ =
      options.cost_model.is_fitted || (options.click_model.is_fitted && logged_.totals.clicks > 0);
  if (is_weighted_) model_logged_rows();
}

void PairReplay::sum_logged_rows() {
  const ImpressionLog& log = replay_->get_log();
  const Prices& prices = replay_->prices;
  const Code campaign = log.pairs.items[pair_];
  const std::uint8_t* outcomes = log.outcomes.items.data();
  logged_ = {};
  Totals& totals = logged_.totals;
  Index view_count = 0;
  for (Index row = first_scored_row_; row < rows_.end; ++row) {
    view_count += outcomes[row] >= kViewed ? 1 : 0;
    if (outcomes[row] != kClicked) continue;
    const double value = prices.get_value(row, campaign);
    logged_.click_values.add_value(value);
    totals.revenue += value;
  }
  totals.impressions = static_cast<double>(rows_.end - first_scored_row_);
  totals.views = static_cast<double>(view_count);
  totals.raw_cost = totals.cost = prices.sum_costs({first_scored_row_, rows_.end}, campaign);
  totals.raw_clicks = totals.clicks = logged_.click_values.count;
  totals.raw_revenue = totals.revenue;
  totals.value_squares = logged_.click_values.squares;
  has_click_ = totals.clicks > 0 || std::find(outcomes + rows_.begin, outcomes + first_scored_row_,
                                              kClicked) != outcomes + first_scored_row_;

  const ValueMoments& all_values = replay_->options->click_values;
  if (log.values.empty() || all_values.count == 0) {
    logged_.expected_values.add_value(prices.get_campaign_value(campaign));
  } else {
    logged_.expected_values = {1, all_values.squares / all_values.count,
                               all_values.cubes / all_values.count};
  }
}

void PairReplay::model_logged_rows() {
  const ImpressionLog& log = replay_->get_log();
  const ReplayOptions& options = *replay_->options;
  const Code campaign = replay_->get_campaign(pair_);
  const Terms click_coefficients = options.click_model.get_coefficients(campaign);
  const Terms cost_coefficients = options.cost_model.get_coefficients(campaign);
  logged_rows_.resize(std::max(std::ssize(logged_rows_), rows_.end - rows_.begin));
  Index exposure = 1;
  double last_view_time = -kNoCap;
  for (Index row = rows_.begin; row < rows_.end; ++row) {
    LoggedRow& logged = logged_rows_[row - rows_.begin];
    logged.exposure = exposure;
    logged.gap_level = get_gap_level(log.times[row] - last_view_time);
    const std::uint8_t outcome = log.outcomes.items[row];
    if (row >= first_scored_row_ && outcome == kClicked) {
      logged.click =
          compute_mean_response(click_coefficients, imputations_, exposure, logged.gap_level);
    }
    if (row >= first_scored_row_ && options.cost_model.is_fitted) {
      logged.cost =
          compute_mean_response(cost_coefficients, imputations_, exposure, logged.gap_level);
    }
    exposure += outcome >= kViewed ? 1 : 0;
    last_view_time = outcome >= kViewed ? log.times[row] : last_view_time;
  }
}

bool PairReplay::add_influence(Sensitivity& influence) const {
  const ImpressionLog& log = replay_->get_log();
  const ResponseModel& model = replay_->options->click_model;
  if (!has_click_ || !model.is_fitted || !model.is_within_pairs ||
      get_sampling_position(log, replay_->pair_users[pair_]) >=
          replay_->options->clicked_pair_rate) {
    return false;
  }
  const PairHistory history{std::min(rows_.end - rows_.begin, kMaxModelRowsPerPair),
                            &log.times[rows_.begin], &log.outcomes.items[rows_.begin], nullptr,
                            &imputations_};
  add_scaled(influence, model.compute_click_influence(history), 1);
  return true;
}

Index PairReplay::serve_pair(double cap, PairResult& result) {
  result = {};
  const auto view_counts = imputations_.get_view_counts();
  Index peak_count = 0;
  for (auto first = view_counts.begin(); first != view_counts.end();) {
    // Equal imputations are served once.
    const auto last = std::upper_bound(first, view_counts.end(), *first);
    const double share =
        static_cast<double>(last - first) / static_cast<double>(imputations_.count);
    const auto add_impression = [&](const ServedImpression& served) {
      const bool is_modelled =
          is_weighted_ && (served.outcome == kClicked || replay_->options->cost_model.is_fitted);
      add_row(result.totals, result.sensitivities, served.row, served.exposure,
              is_modelled ? get_gap_level(served.gap) : 0, share);
    };
    const PairStart start = replay_->make_pair_start(first_scored_row_, *first);
    peak_count = std::max(peak_count, server_.serve_pair(pair_, cap, start, add_impression));
    first = last;
  }
  // Every weight is then 1, apart from rounding error.
  if (result.totals.impressions == logged_.totals.impressions) result = {logged_.totals, {}};
  return peak_count;
}

void PairReplay::add_row(Totals& totals, Sensitivities& sensitivities, Index row, Index exposure,
                         int gap_level, double share) const {
  const ImpressionLog& log = replay_->get_log();
  const ReplayOptions& options = *replay_->options;
  const std::uint8_t outcome = log.outcomes.items[row];
  const LoggedRow* logged = is_weighted_ ? &logged_rows_[row - rows_.begin] : nullptr;
  const bool is_changed =
      logged != nullptr && (exposure != logged->exposure || gap_level != logged->gap_level ||
                            imputations_.view_counts[imputations_.count - 1] > 0);

  double cost = share * replay_->prices.get_cost(row, log.pairs.items[pair_]);
  totals.impressions += share;
  totals.views += outcome >= kViewed ? share : 0;
  totals.raw_cost += cost;
  if (is_changed && options.cost_model.is_fitted) {
    const Code campaign = replay_->get_campaign(pair_);
    cost *= replay_->cost_rates.get_rate(campaign, exposure, gap_level) / logged->cost.rate;
    add_scaled(sensitivities.cost,
               compute_log_weight_sensitivity(options.cost_model, campaign, logged->cost, exposure,
                                              gap_level),
               cost);
  }
  totals.cost += cost;
  if (outcome != kClicked) return;

  const double value = replay_->prices.get_value(row, log.pairs.items[pair_]);
  double weight = share;
  if (is_changed) {
    const Code campaign = replay_->get_campaign(pair_);
    weight *= replay_->click_rates.get_rate(campaign, exposure, gap_level) / logged->click.rate;
    const Sensitivity sensitivity = compute_log_weight_sensitivity(
        options.click_model, campaign, logged->click, exposure, gap_level);
    add_scaled(sensitivities.clicks, sensitivity, weight);
    add_scaled(sensitivities.revenue, sensitivity, weight * value);
  }
  totals.raw_clicks += share;
  totals.clicks += weight;
  totals.raw_revenue += share * value;
  totals.revenue += weight * value;
  totals.value_squares += share * value * value;
}

}  // namespace adsegment::capping
