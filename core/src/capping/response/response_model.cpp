// Newton's method, with empirical Bayes priors on the hinges, the gap terms and the campaign
// slopes.
#include "capping/response/response_model.hpp"

#include <algorithm>
#include <cmath>

#include "adsegment/common/interrupt.hpp"
#include "stats/linear_algebra.hpp"

namespace adsegment::capping {
namespace {

constexpr int kMaxNewtonSteps = 30;
constexpr int kPriorUpdateCount = 20;
// In units of log likelihood. Convergence is quadratic, so the error after the last step is far
// less.
constexpr double kNewtonTolerance = 0.05;
constexpr double kMinDispersion = 1e-4;
constexpr Index kRowsPerTask = 16'384;
constexpr double kSlopeVariance = 0.5;
constexpr double kCalendarVariance = 0.25;
// Each learned variance has one pseudo-observation of this value, which keeps it away from zero.
constexpr double kTermPseudoVariance = 0.04;
constexpr double kCampaignPseudoVariance = 0.005;

// The score and information of one campaign's slopes in log exposure and in calendar time.
struct CampaignScore {
  Index campaign = 0;
  std::array<double, 2> score{};
  std::array<double, 2> information{};
  double cross_information = 0;
};

struct LikelihoodSums {
  Terms score{};
  // Upper triangles.
  TermMatrix information{};
  TermMatrix score_products{};
  double pearson_statistic = 0;
  double degrees_of_freedom = 0;
  std::vector<CampaignScore> campaign_scores;

  void add_stratum(const StratumSums& stratum, const TermMatrix& second_moments, Index campaign) {
    const Terms stratum_score = stratum.compute_score();
    const auto get_slope_information = [&] {
      return std::array{information[0][0], information[kCapTermCount][kCapTermCount],
                        information[0][kCapTermCount]};
    };
    const auto previous = get_slope_information();
    stratum.add_information(information, second_moments);
    const auto current = get_slope_information();
    add_scaled(score, stratum_score, 1);
    for (int i = 0; i < kTermCount; ++i)
      add_scaled(score_products[i], stratum_score, stratum_score[i]);
    pearson_statistic += stratum.compute_pearson_statistic();
    degrees_of_freedom += stratum.get_degrees_of_freedom();
    add_campaign_score({campaign,
                        {stratum_score[0], stratum_score[kCapTermCount]},
                        {current[0] - previous[0], current[1] - previous[1]},
                        current[2] - previous[2]});
  }

  // Campaigns must be added in ascending order.
  void add_campaign_score(const CampaignScore& added) {
    if (campaign_scores.empty() || campaign_scores.back().campaign != added.campaign) {
      campaign_scores.push_back({added.campaign});
    }
    add_scaled(campaign_scores.back().score, added.score, 1);
    add_scaled(campaign_scores.back().information, added.information, 1);
    campaign_scores.back().cross_information += added.cross_information;
  }

  LikelihoodSums& operator+=(const LikelihoodSums& other) {
    add_scaled(score, other.score, 1);
    for (int i = 0; i < kTermCount; ++i) {
      add_scaled(information[i], other.information[i], 1);
      add_scaled(score_products[i], other.score_products[i], 1);
    }
    pearson_statistic += other.pearson_statistic;
    degrees_of_freedom += other.degrees_of_freedom;
    for (const CampaignScore& added : other.campaign_scores) add_campaign_score(added);
    return *this;
  }
};

Terms multiply(const TermMatrix& matrix, const Terms& vector) {
  Terms product{};
  for (int i = 0; i < kTermCount; ++i) product[i] = compute_dot(matrix[i], vector);
  return product;
}

class ResponseFitter {
 public:
  ResponseFitter(const ResponseSample& sample, Response response, ResponseModel& model)
      : sample_(&sample), response_(response), model_(&model) {
    prior_variances_.fill(kTermPseudoVariance);
    prior_variances_[0] = kSlopeVariance;
    std::fill(prior_variances_.begin() + kCapTermCount, prior_variances_.end(), kCalendarVariance);
    std::vector<Index> row_offsets{0};
    for (const ResponseSample::Pair& pair : make_interruptible_range(sample.pairs)) {
      if (!is_informative(pair)) continue;
      if (model.is_within_pairs || pairs_.empty() || pairs_.back()->campaign != pair.campaign) {
        stratum_starts_.push_back(std::ssize(pairs_));
        row_offsets.push_back(row_offsets.back());
      }
      pairs_.push_back(&pair);
      row_offsets.back() += pair.rows.end - pair.rows.begin;
    }
    stratum_starts_.push_back(std::ssize(pairs_));
    blocks_ = make_balanced_blocks(Array<Index>(std::move(row_offsets)), kRowsPerTask);
  }

  void fit_model(const Context& context) {
    LikelihoodSums sums;
    for (int step = 0; step < kMaxNewtonSteps; ++step) {
      sums = sum_blocks(context, blocks_,
                        [&](Block strata, int /*worker*/) { return sum_likelihood(strata); });
      if (response_ == Response::kCosts) {
        dispersion_ =
            std::max(kMinDispersion, (sums.pearson_statistic + 1) / (sums.degrees_of_freedom + 1));
      }
      if (take_newton_step(sums) < kNewtonTolerance) break;
    }
    set_covariance(sums);
    fit_campaign_slopes(sums);
  }

 private:
  bool is_informative(const ResponseSample::Pair& pair) const {
    if (!model_->is_within_pairs) return true;
    if (pair.rows.end - pair.rows.begin < 2) return false;
    return response_ == Response::kClicks ? pair.click_count > 0
                                          : pair.position < sample_->rates.pair_rate;
  }

  LikelihoodSums sum_likelihood(Block strata) const {
    LikelihoodSums sums;
    for (Index stratum = strata.begin; stratum < strata.end; ++stratum) {
      StratumSums stratum_sums(response_, model_->coefficients, model_->range);
      TermMatrix second_moments{};
      for (Index i = stratum_starts_[stratum]; i < stratum_starts_[stratum + 1]; ++i) {
        const double weight = model_->is_within_pairs ? 1 : sample_->get_weight(*pairs_[i]);
        stratum_sums.add_pair(sample_->get_history(*pairs_[i]), weight, &second_moments);
      }
      sums.add_stratum(stratum_sums, second_moments, pairs_[stratum_starts_[stratum]]->campaign);
    }
    return sums;
  }

  // Maximises the quadratic approximation of the posterior, and the prior variances with it.
  // Returns twice the predicted increase in the log posterior.
  double take_newton_step(const LikelihoodSums& sums) {
    Terms gradient{};
    Terms step{};
    for (int update = 0; update < kPriorUpdateCount; ++update) {
      std::vector<double> matrix;
      for (int i = 0; i < kTermCount; ++i) {
        for (int j = 0; j < kTermCount; ++j) {
          matrix.push_back(sums.information[std::min(i, j)][std::max(i, j)] / dispersion_ +
                           (i == j ? 1 / prior_variances_[i] : 0));
        }
        gradient[i] = sums.score[i] / dispersion_ - model_->coefficients[i] / prior_variances_[i];
      }
      const std::vector<double> inverse = stats::invert_positive_definite(matrix, kTermCount);
      for (int i = 0; i < kTermCount; ++i) {
        std::copy_n(inverse.begin() + Index{i} * kTermCount, kTermCount,
                    model_->inverse_information[i].begin());
      }
      step = multiply(model_->inverse_information, gradient);
      if (update + 1 == kPriorUpdateCount) break;
      update_prior_variance(1, kExposureTermCount, step);
      update_prior_variance(kExposureTermCount, kCapTermCount, step);
    }
    double max_change = 1;
    for (const double change : step) max_change = std::max(max_change, std::abs(change));
    add_scaled(model_->coefficients, step, 1 / max_change);
    return compute_dot(step, gradient);
  }

  // MacKay's update of the variance that the terms in [`begin`, `end`) share.
  void update_prior_variance(int begin, int end, const Terms& step) {
    double squares = kTermPseudoVariance;
    double degrees_of_freedom = 1;
    for (int i = begin; i < end; ++i) {
      squares += std::pow(model_->coefficients[i] + step[i], 2);
      degrees_of_freedom += 1 - model_->inverse_information[i][i] / prior_variances_[i];
    }
    std::fill(prior_variances_.begin() + begin, prior_variances_.begin() + end,
              squares / degrees_of_freedom);
  }

  // Within pairs, a sandwich estimate that includes the prior's variance. Across pairs there are
  // too few strata for one, and the posterior covariance is used.
  void set_covariance(const LikelihoodSums& sums) {
    const TermMatrix& inverse = model_->inverse_information;
    model_->covariance = inverse;
    if (!model_->is_within_pairs) return;
    TermMatrix score_covariance{};
    for (int i = 0; i < kTermCount; ++i) {
      add_scaled(score_covariance[i], sums.score_products[i], 1 / (dispersion_ * dispersion_));
      score_covariance[i][i] += 1 / prior_variances_[i];
    }
    for (int i = 0; i < kTermCount; ++i) {
      model_->covariance[i] = multiply(inverse, multiply(score_covariance, inverse[i]));
    }
  }

  // One Newton step from the pooled fit. Each campaign also has a slope in calendar time, so that
  // its own trend is not mistaken for fatigue.
  void fit_campaign_slopes(const LikelihoodSums& sums) {
    // Costs within a pair are correlated, which inflates the variance of the scores.
    const bool is_clustered = response_ == Response::kCosts && sums.information[0][0] > 0;
    const double scale = std::max(
        dispersion_, is_clustered ? sums.score_products[0][0] / sums.information[0][0] : 0);
    std::array<double, 2> variances{kTermPseudoVariance, kTermPseudoVariance};
    for (int update = 0; update < kPriorUpdateCount; ++update) {
      check_interrupt();
      std::array<double, 2> squares{kCampaignPseudoVariance, kCampaignPseudoVariance};
      std::array<double, 2> degrees_of_freedom{1, 1};
      for (ResponseModel::CampaignEffect& effect : model_->campaigns) {
        effect = {0, std::sqrt(variances[0])};
      }
      for (const CampaignScore& campaign : sums.campaign_scores) {
        const std::array curvatures{campaign.information[0] / scale + 1 / variances[0],
                                    campaign.information[1] / scale + 1 / variances[1]};
        const double cross = campaign.cross_information / scale;
        const double determinant = curvatures[0] * curvatures[1] - cross * cross;
        for (int i = 0; i < 2; ++i) {
          const double slope =
              (curvatures[1 - i] * campaign.score[i] - cross * campaign.score[1 - i]) /
              (scale * determinant);
          const double variance = curvatures[1 - i] / determinant;
          squares[i] += slope * slope;
          degrees_of_freedom[i] += 1 - variance / variances[i];
          if (i > 0) continue;
          model_->campaigns[campaign.campaign] = {std::clamp(slope, -1.0, 1.0),
                                                  std::sqrt(variance)};
        }
      }
      variances = {squares[0] / degrees_of_freedom[0], squares[1] / degrees_of_freedom[1]};
    }
  }

  const ResponseSample* sample_;
  Response response_;
  ResponseModel* model_;
  std::vector<const ResponseSample::Pair*> pairs_;
  // Indices into `pairs_`.
  std::vector<Index> stratum_starts_;
  Blocks blocks_;
  Terms prior_variances_{};
  // The variance of an amount over its mean.
  double dispersion_ = 1;
};

}  // namespace

Sensitivity ResponseModel::compute_click_influence(const PairHistory& history) const {
  StratumSums sums(Response::kClicks, coefficients, range);
  sums.add_pair(history, 1, nullptr);
  const Terms change = multiply(inverse_information, sums.compute_score());
  Sensitivity influence{};
  std::copy_n(change.begin(), kCapTermCount, influence.begin());
  return influence;
}

double ResponseModel::compute_variance(const Sensitivity& sensitivity,
                                       bool is_single_campaign) const {
  if (!is_fitted) return 0;
  Terms gradient{};
  std::copy_n(sensitivity.begin(), kCapTermCount, gradient.begin());
  return compute_dot(gradient, multiply(covariance, gradient)) +
         (is_single_campaign ? sensitivity.back() * sensitivity.back() : 0);
}

ResponseModel fit_response_model(const ResponseSample& sample, Response response,
                                 bool is_within_pairs, const LogSummary& summary,
                                 const Context& context) {
  ResponseModel model;
  model.is_fitted = true;
  model.is_within_pairs = is_within_pairs;
  model.range = {summary.first_time, summary.last_time};
  model.campaigns.resize(summary.campaigns.size());
  ResponseFitter(sample, response, model).fit_model(context);
  return model;
}

}  // namespace adsegment::capping
