// Block coordinate ascent with one Newton step per factor. After each step, MacKay's update moves
// the factor's prior variances toward their marginal-likelihood estimates.
#include "capping/model/rate_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "adsegment/common/interrupt.hpp"
#include "capping/model/bins.hpp"

namespace adsegment::capping {
namespace {

constexpr int kMaxSweeps = 100;
// Convergence tolerance in units of log likelihood, which are comparable across data sizes.
constexpr double kTolerance = 0.01;
// The tolerance grows by this much for each level, since the improvement is a sum over levels.
constexpr double kTolerancePerLevel = 1e-4;
// The rate of a table with no amount.
constexpr double kNegligibleRate = 1e-100;
// Larger Newton steps overshoot where a level has a far higher amount than expected.
constexpr double kMaxInterceptStep = 1;
constexpr double kMaxSlopeStep = 0.25;

// Returns log(exposure) - 1 for each bin. The value is near zero where most clicks occur, which
// nearly decorrelates intercept and slope.
const std::array<double, kMaxBins>& get_log_exposures() {
  static const auto table = [] {
    std::array<double, kMaxBins> log_exposures{};
    for (Index bin = 0; bin < kMaxBins; ++bin) {
      const auto bin_min = static_cast<double>(get_bin_max(bin - 1) + 1);
      log_exposures[bin] = std::log(bin_min * static_cast<double>(get_bin_max(bin))) / 2 - 1;
    }
    return log_exposures;
  }();
  return table;
}

// A zero-mean normal prior on a set of effects, whose variance is estimated jointly with the
// effects.
class EffectPrior {
 public:
  explicit EffectPrior(double variance) : variance_(variance) {}
  double get_precision() const { return 1 / variance_; }

  void add_effect(double effect, double posterior_variance) {
    const double effective_dof = 1 - posterior_variance / variance_;
    sum_of_squares_ += effect * effect;
    dof_sum_ += effective_dof;
    dof_sum_of_squares_ += effective_dof * effective_dof;
  }

  // A pseudo-observation of 0.1 keeps the variance away from zero, a fixed point of the update.
  void update_variance() {
    // The base rate absorbs the mean of the effects, which uses about one degree of freedom.
    const double degrees_of_freedom = dof_sum_ > 0 ? dof_sum_ - dof_sum_of_squares_ / dof_sum_ : 0;
    *this = EffectPrior((sum_of_squares_ + 0.01) / (degrees_of_freedom + 1));
  }

 private:
  double variance_;
  double sum_of_squares_ = 0;
  double dof_sum_ = 0;
  double dof_sum_of_squares_ = 0;
};

// Sums of w, w x and w x^2 over a level's cells, for weight w and centred log exposure x.
struct Moments {
  double total = 0;
  double first = 0;
  double second = 0;
};

struct Term {
  Factor factor;
  EffectPrior intercept_prior;
  EffectPrior slope_prior;
  std::vector<double> intercepts;
  std::vector<double> slopes;
  std::vector<Moments> amount_moments;
  // The offset of each level's bins in a flat array over all levels.
  std::vector<Index> starts;
};

class RateModelFitter {
 public:
  RateModelFitter(const RateCells& cells, const Factors& factors) : cells_(&cells) {
    RateCell total;
    for (const RateCell& cell : cells.items) {
      total.offset += cell.offset;
      total.amount += cell.amount;
    }
    const double rate = total.amount > 0 ? total.amount / total.offset : kNegligibleRate;
    for (const RateCell& cell : make_interruptible_range(cells.items))
      expected_amounts_.push_back(cell.offset * rate);

    // Term 0 is the global intercept and slope. Its priors are diffuse and are never updated.
    add_term({std::vector<Code>(cells.size()), 1}, EffectPrior(1e6), EffectPrior(1));
    terms_[0].intercepts[0] = std::log(rate);
    for (const Factor& factor : factors) add_term(factor, EffectPrior(0.25), EffectPrior(0.04));
    bin_offsets_.resize(terms_[0].starts.back());
  }

  // Updates every term once. Returns the approximate increase in log likelihood.
  double run_sweep() {
    double improvement = update_term(terms_[0]);
    for (Index i = 1; i < std::ssize(terms_); ++i) {
      Term& term = terms_[i];
      improvement += update_term(term);
      term.intercept_prior.update_variance();
      term.slope_prior.update_variance();
      terms_[0].intercepts[0] += remove_mean(term, term.intercepts);
      terms_[0].slopes[0] += remove_mean(term, term.slopes);
    }
    return improvement + update_bin_offsets();
  }

  RateModel build_model() const {
    std::vector<double> base_log_rates = bin_offsets_;
    for (Index bin = 0; bin < std::ssize(base_log_rates); ++bin) {
      base_log_rates[bin] +=
          terms_[0].intercepts[0] + terms_[0].slopes[0] * get_log_exposures()[bin];
    }
    RateModel model{std::move(base_log_rates), {}};
    for (Index i = 1; i < std::ssize(terms_); ++i) {
      model.effects.push_back({terms_[i].intercepts, terms_[i].slopes});
    }
    return model;
  }

 private:
  // Calls `visit(profile, bin, cell)` for each cell of the table.
  template <class Visit>
  void for_each_cell(const Visit& visit) const {
    for (const Index profile : make_interruptible_range(cells_->size())) {
      const Index start = cells_->offsets[profile];
      const Index bin_count = cells_->offsets[profile + 1] - start;
      for (Index bin = 0; bin < bin_count; ++bin) visit(profile, bin, start + bin);
    }
  }

  template <class GetWeight>
  std::vector<Moments> compute_moments(const Factor& factor, const GetWeight& get_weight) const {
    std::vector<Moments> sums(factor.level_count);
    const auto& x = get_log_exposures();
    for_each_cell([&](Index profile, Index bin, Index cell) {
      Moments& sum = sums[factor.profile_levels[profile]];
      const double weight = get_weight(cell);
      sum.total += weight;
      sum.first += weight * x[bin];
      sum.second += weight * x[bin] * x[bin];
    });
    return sums;
  }

  void add_term(const Factor& factor, EffectPrior intercept_prior, EffectPrior slope_prior) {
    const std::vector<double> zeros(factor.level_count);
    const auto amount_moments =
        compute_moments(factor, [&](Index cell) { return cells_->items[cell].amount; });
    Term term{factor,
              intercept_prior,
              slope_prior,
              zeros,
              zeros,
              amount_moments,
              std::vector<Index>(factor.level_count + 1)};
    for (Index profile = 0; profile < cells_->size(); ++profile) {
      Index& bin_count = term.starts[factor.profile_levels[profile] + 1];
      bin_count = std::max(bin_count, std::ssize((*cells_)[profile]));
    }
    std::partial_sum(term.starts.begin(), term.starts.end(), term.starts.begin());
    terms_.push_back(std::move(term));
  }

  double update_term(Term& term) {
    const auto sums =
        compute_moments(term.factor, [&](Index cell) { return expected_amounts_[cell]; });
    std::vector<double> multipliers(term.starts.back());
    double improvement = 0;
    for (const Index level : make_interruptible_range(term.factor.level_count)) {
      const Moments& sum = sums[level];
      const double intercept_curvature = sum.total + term.intercept_prior.get_precision();
      const double slope_curvature = sum.second + term.slope_prior.get_precision();
      const double determinant = intercept_curvature * slope_curvature - sum.first * sum.first;
      const double intercept_gradient =
          term.amount_moments[level].total - sum.total -
          term.intercepts[level] * term.intercept_prior.get_precision();
      const double slope_gradient = term.amount_moments[level].first - sum.first -
                                    term.slopes[level] * term.slope_prior.get_precision();
      double intercept_step =
          (slope_curvature * intercept_gradient - sum.first * slope_gradient) / determinant;
      double slope_step =
          (intercept_curvature * slope_gradient - sum.first * intercept_gradient) / determinant;
      const double damping = std::max({1.0, std::abs(intercept_step) / kMaxInterceptStep,
                                       std::abs(slope_step) / kMaxSlopeStep});
      intercept_step /= damping;
      slope_step /= damping;
      improvement += intercept_step * intercept_gradient + slope_step * slope_gradient;
      term.intercept_prior.add_effect(term.intercepts[level] += intercept_step,
                                      slope_curvature / determinant);
      term.slope_prior.add_effect(term.slopes[level] += slope_step,
                                  intercept_curvature / determinant);
      for (Index index = term.starts[level]; index < term.starts[level + 1]; ++index) {
        multipliers[index] =
            std::exp(intercept_step + slope_step * get_log_exposures()[index - term.starts[level]]);
      }
    }
    for_each_cell([&](Index profile, Index bin, Index cell) {
      expected_amounts_[cell] *=
          multipliers[term.starts[term.factor.profile_levels[profile]] + bin];
    });
    return improvement;
  }

  // Centres `effects` and returns their mean. Moving the mean to the global term changes no rate
  // and speeds up convergence.
  static double remove_mean(const Term& term, std::vector<double>& effects) {
    const auto is_seen = [&](Index level) { return term.starts[level + 1] > term.starts[level]; };
    double seen_count = 0;
    for (Index level = 0; level < std::ssize(effects); ++level)
      seen_count += is_seen(level) ? 1 : 0;
    const double mean = std::accumulate(effects.begin(), effects.end(), 0.0) / seen_count;
    for (Index level = 0; level < std::ssize(effects); ++level)
      effects[level] -= is_seen(level) ? mean : 0;
    return mean;
  }

  // Updates the per-bin offsets from the power law, which model cases such as a higher click rate
  // on the second view than on the first.
  double update_bin_offsets() {
    std::vector<double> amounts(bin_offsets_.size());
    std::vector<double> expected(bin_offsets_.size());
    for_each_cell([&](Index /*profile*/, Index bin, Index cell) {
      amounts[bin] += cells_->items[cell].amount;
      expected[bin] += expected_amounts_[cell];
    });
    std::vector<double> multipliers(bin_offsets_.size());
    double improvement = 0;
    for (Index bin = 0; bin < std::ssize(bin_offsets_); ++bin) {
      const double curvature = expected[bin] + bin_offset_prior_.get_precision();
      const double gradient =
          amounts[bin] - expected[bin] - bin_offsets_[bin] * bin_offset_prior_.get_precision();
      const double offset_step =
          std::clamp(gradient / curvature, -kMaxInterceptStep, kMaxInterceptStep);
      improvement += offset_step * gradient;
      bin_offset_prior_.add_effect(bin_offsets_[bin] += offset_step, 1 / curvature);
      multipliers[bin] = std::exp(offset_step);
    }
    bin_offset_prior_.update_variance();
    for_each_cell([&](Index /*profile*/, Index bin, Index cell) {
      expected_amounts_[cell] *= multipliers[bin];
    });
    return improvement;
  }

  const RateCells* cells_;
  // The expected amount of each cell under the current model.
  std::vector<double> expected_amounts_;
  std::vector<Term> terms_;
  std::vector<double> bin_offsets_;
  EffectPrior bin_offset_prior_{0.01};
};

}  // namespace

std::vector<double> RateModel::predict_rates(const Factors& factors, Index profile) const {
  double intercept = 0;
  double slope = 0;
  for (Index i = 0; i < std::ssize(effects); ++i) {
    intercept += effects[i].intercepts[factors[i].profile_levels[profile]];
    slope += effects[i].slopes[factors[i].profile_levels[profile]];
  }
  std::vector<double> rates(get_bin_count());
  for (Index bin = 0; bin < get_bin_count(); ++bin) {
    rates[bin] = std::exp(base_log_rates[bin] + intercept + slope * get_log_exposures()[bin]);
  }
  return rates;
}

void RateModel::validate_shape(const Validator& validator, const Factors& factors) const {
  validator.check_length_range("base", get_bin_count(), 1, kMaxBins);
  validator.check_length("effects", std::ssize(effects), std::ssize(factors), "the factor count");
  for (Index i = 0; i < std::ssize(factors); ++i) {
    const Validator member = validator.enter_member("effects." + std::to_string(i));
    member.check_length("shifts", effects[i].intercepts.size(), factors[i].level_count,
                        "the level count");
    member.check_length("slopes", effects[i].slopes.size(), factors[i].level_count,
                        "the level count");
  }
}

RateModel fit_rate_model(const RateCells& cells, const Factors& factors, const Context& context) {
  double tolerance = kTolerance;
  for (const Factor& factor : factors) {
    tolerance += kTolerancePerLevel * static_cast<double>(factor.level_count);
  }
  RateModelFitter fitter(cells, factors);
  for (int sweep = 0; sweep < kMaxSweeps && fitter.run_sweep() > tolerance; ++sweep) context.poll();
  return fitter.build_model();
}

}  // namespace adsegment::capping
