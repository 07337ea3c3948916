#include "targeting/regression.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "adsegment/common/interrupt.hpp"
#include "common/random.hpp"

namespace adsegment::targeting {
namespace {

constexpr int kMaxNewtonSteps = 25;
constexpr int kMaxStepHalvings = 20;
constexpr int kMaxConjugateGradientSteps = 50;
// Newton's method stops when a step reduces the loss by less than the absolute tolerance plus the
// relative tolerance times the loss. The next reduction would be far smaller.
constexpr double kAbsoluteLossTolerance = 1;
constexpr double kRelativeLossTolerance = 0.002;
// Conjugate gradients stop when the squared residual norm falls to this fraction of its initial
// value.
constexpr double kNewtonSolveTolerance = 0.03;
// Tighter, because the many small eigenvalues make up most of a trace and converge last.
constexpr double kProbeSolveTolerance = 1e-3;
// Limits memory: each block holds a partial sum for every column.
constexpr Index kMaxBlocks = 32;
constexpr Index kMinTermsPerBlock = 131'072;

constexpr double kMaxVarianceFactor = 5;
constexpr double kMinVariance = 1e-4;
constexpr double kMaxVariance = 10;

double compute_dot_product(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double compute_dot_product(std::span<const Term> terms, const std::vector<double>& weights) {
  double sum = 0;
  for (const auto [column, value] : terms) sum += weights[column] * value;
  return sum;
}

}  // namespace

DesignMatrix& DesignMatrix::operator+=(const DesignMatrix& other) {
  for (const Index row : make_interruptible_range(std::ssize(other.rows))) {
    terms.insert(terms.end(), other[row].begin(), other[row].end());
    end_row(other.rows[row]);
  }
  return *this;
}

VarianceStatistics& VarianceStatistics::operator+=(const VarianceStatistics& other) {
  for (int group = 0; group < kFeatureGroupCount; ++group) {
    gradient[group] += other.gradient[group];
    information[group] += other.information[group];
  }
  return *this;
}

Variances VarianceStatistics::update_variances(Variances variances) const {
  for (int group = 0; group < kFeatureGroupCount; ++group) {
    // Adding 1 to the information damps the update of a variance that the data barely identify.
    const double factor = std::clamp(1 + gradient[group] / (information[group] + 1),
                                     1 / kMaxVarianceFactor, kMaxVarianceFactor);
    variances[group] = std::clamp(variances[group] * factor, kMinVariance, kMaxVariance);
  }
  return variances;
}

ClickRegression::ClickRegression(DesignMatrix design, const FeatureLayout& layout,
                                 Objective objective)
    : design_(std::move(design)),
      objective_(objective),
      blocks_(make_balanced_blocks(
          design_.starts, std::max(std::ssize(design_.terms) / kMaxBlocks, kMinTermsPerBlock))),
      row_fits_(design_.rows.size()) {
  std::int32_t max_feature = 0;
  for (const Term term : design_.terms) max_feature = std::max(max_feature, term.feature);
  std::vector<std::int32_t> column_by_feature(max_feature + 1);
  for (const Term term : design_.terms) column_by_feature[term.feature] = 1;
  for (std::int32_t feature = 0; feature <= max_feature; ++feature) {
    if (column_by_feature[feature] == 0) continue;
    column_by_feature[feature] = static_cast<std::int32_t>(features_.size());
    features_.push_back(feature);
    groups_.push_back(layout.get_group(feature));
  }
  for (Term& term : make_interruptible_range(design_.terms))
    term.feature = column_by_feature[term.feature];
  weights_.resize(features_.size());
}

template <class Visit>
ClickRegression::Vector ClickRegression::sum_rows(Index size, const Context& context,
                                                  const Visit& visit) const {
  const auto sum_block = [&](Block block, int /*worker*/) {
    Vector sums(size);
    for (Index row = block.begin; row < block.end; ++row) visit(row, sums.data());
    return sums;
  };
  context.poll();
  if (blocks_.size() == 1) return sum_block(blocks_[0], 0);
  Vector total(size);
  for (const Vector& partial_sum : map_blocks(context, blocks_, sum_block)) {
    std::transform(total.begin(), total.end(), partial_sum.begin(), total.begin(), std::plus<>());
  }
  return total;
}

double ClickRegression::compute_loss(const Vector& weights, const Context& context) {
  double loss = sum_rows(1, context, [&](Index row, double* sum) {
    const auto [offset, trials, clicks] = design_.rows[row];
    const double log_odds = offset + compute_dot_product(design_[row], weights);
    if (objective_ == Objective::kCpc) {
      // Half the deviance, which is not negative.
      const double mean = trials * std::exp(log_odds);
      row_fits_[row] = {log_odds, clicks - mean, mean};
      *sum += mean - clicks + (clicks > 0 ? clicks * (std::log(clicks / trials) - log_odds) : 0);
      return;
    }
    const double exp_negative_abs = std::exp(-std::abs(log_odds));
    const double probability = (log_odds > 0 ? 1 : exp_negative_abs) / (1 + exp_negative_abs);
    row_fits_[row] = {log_odds, clicks - trials * probability,
                      trials * probability * (1 - probability)};
    *sum += trials * (std::max(log_odds, 0.0) + std::log(1 + exp_negative_abs)) - clicks * log_odds;
  })[0];
  for (Index i = 0; i < std::ssize(weights); ++i)
    loss += precisions_[i] * weights[i] * weights[i] / 2;
  return loss;
}

ClickRegression::Vector ClickRegression::compute_gradient(const Context& context) {
  const Index column_count = std::ssize(weights_);
  const Vector sums = sum_rows(2 * column_count, context, [&](Index row, double* interleaved_sums) {
    const RowFit fit = row_fits_[row];
    for (const auto [column, value] : design_[row]) {
      interleaved_sums[2 * Index{column}] += fit.residual * value;
      interleaved_sums[2 * Index{column} + 1] += fit.variance * value * value;
    }
  });
  Vector gradient(column_count);
  hessian_diagonal_.resize(column_count);
  for (Index i = 0; i < column_count; ++i) {
    gradient[i] = sums[2 * i] - precisions_[i] * weights_[i];
    hessian_diagonal_[i] = sums[2 * i + 1] + precisions_[i];
  }
  return gradient;
}

ClickRegression::Vector ClickRegression::multiply_hessian(const Vector& direction,
                                                          const Context& context) const {
  return sum_rows(std::ssize(direction), context, [&](Index row, double* sums) {
    const double weighted_product =
        row_fits_[row].variance * compute_dot_product(design_[row], direction);
    for (const auto [column, value] : design_[row]) sums[column] += weighted_product * value;
  });
}

// Uses `hessian_diagonal_` as a Jacobi preconditioner.
ClickRegression::Vector ClickRegression::solve_conjugate_gradient(Vector residual, double tolerance,
                                                                  const Context& context) const {
  const Index column_count = std::ssize(residual);
  Vector solution(column_count);
  Vector direction(column_count);
  Vector preconditioned(column_count);
  double stop_threshold = 0;
  double previous_squared_norm = 1;
  for (int step = 0; step < kMaxConjugateGradientSteps; ++step) {
    for (Index i = 0; i < column_count; ++i) preconditioned[i] = residual[i] / hessian_diagonal_[i];
    const double squared_norm = compute_dot_product(residual, preconditioned);
    if (step == 0) stop_threshold = tolerance * squared_norm + 1e-12;
    if (squared_norm <= stop_threshold) break;
    const double beta = squared_norm / std::exchange(previous_squared_norm, squared_norm);
    for (Index i = 0; i < column_count; ++i) direction[i] = preconditioned[i] + beta * direction[i];
    Vector hessian_product = multiply_hessian(direction, context);
    for (Index i = 0; i < column_count; ++i) hessian_product[i] += precisions_[i] * direction[i];
    const double step_size = squared_norm / compute_dot_product(direction, hessian_product);
    for (Index i = 0; i < column_count; ++i) {
      solution[i] += step_size * direction[i];
      residual[i] -= step_size * hessian_product[i];
    }
  }
  return solution;
}

void ClickRegression::solve(const Variances& variances, const Context& context) {
  precisions_.clear();
  for (const FeatureGroup group : groups_) precisions_.push_back(1 / variances[group]);
  double loss = compute_loss(weights_, context);
  for (int step = 0; step < kMaxNewtonSteps; ++step) {
    const Vector newton_step =
        solve_conjugate_gradient(compute_gradient(context), kNewtonSolveTolerance, context);
    const Vector initial_weights = weights_;
    const double previous_loss = loss;
    for (int halving_count = 0; halving_count < kMaxStepHalvings; ++halving_count) {
      const double step_size = std::ldexp(1.0, -halving_count);
      for (Index i = 0; i < std::ssize(newton_step); ++i)
        weights_[i] = initial_weights[i] + step_size * newton_step[i];
      loss = compute_loss(weights_, context);
      if (loss <= previous_loss) break;
    }
    if (previous_loss - loss < kAbsoluteLossTolerance + kRelativeLossTolerance * loss) break;
  }
}

std::vector<Term> ClickRegression::get_weights() const {
  std::vector<Term> terms(features_.size());
  for (Index i = 0; i < std::ssize(terms); ++i) {
    terms[i] = {features_[i], static_cast<float>(weights_[i])};
  }
  return terms;
}

// Hutchinson's estimator. For random signs z, `probe` is P^(-1/2) z and `probe_solution` is
// H^-1 X'WX `probe` = P^(-1/2) G z. So z_j (Gz)_j estimates G_jj, and (Gz)_j^2 estimates (G^2)_jj.
VarianceStatistics ClickRegression::compute_variance_statistics(std::uint64_t key,
                                                                const Context& context) const {
  RandomStream random(key);
  Vector probe;
  for (const double precision : precisions_) {
    probe.push_back((random.draw_index(2) == 0 ? 1 : -1) / std::sqrt(precision));
  }
  const Vector probe_solution =
      solve_conjugate_gradient(multiply_hessian(probe, context), kProbeSolveTolerance, context);
  VarianceStatistics statistics;
  for (Index i = 0; i < std::ssize(probe_solution); ++i) {
    const double excess = weights_[i] * weights_[i] - probe[i] * probe_solution[i];
    statistics.gradient[groups_[i]] += precisions_[i] * excess;
    statistics.information[groups_[i]] += precisions_[i] * probe_solution[i] * probe_solution[i];
  }
  return statistics;
}

double ClickRegression::estimate_leave_one_out_score(Index row) const {
  const RowFit fit = row_fits_[row];
  double leverage = 0;
  for (const auto [column, value] : design_[row]) {
    if (groups_[column] == kIntercepts) continue;
    const double diagonal_without_row = hessian_diagonal_[column] - fit.variance * value * value;
    leverage += value * value / std::max(diagonal_without_row, precisions_[column]);
  }
  return fit.log_odds - leverage * fit.residual;
}

}  // namespace adsegment::targeting
