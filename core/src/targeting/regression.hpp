// Regression of clicks on sparse features, with one normal prior per feature group. For the
// objective kCtr it is binomial and logistic, as below. For kCpc it is Poisson with a log link: n_i
// is the row's cost, p_i = exp(t_i) and W = diag(n_i p_i).
//
// Mode. Row i has n_i trials, c_i clicks, log-odds t_i = offset_i + x_i'b and p_i = sigmoid(t_i).
// The prior is b ~ N(0, P^-1), with P = diag(`precisions_`). The negative log posterior is
// loss = sum(n_i log(1 + exp(t_i)) - c_i t_i) + b'Pb / 2. Its negative gradient is g = X'r - Pb,
// with r_i = c_i - n_i p_i, and its Hessian is H = X'WX + P, with W = diag(n_i p_i (1 - p_i)). Each
// Newton step solves H s = g by conjugate gradients, and halves s while the loss increases.
//
// Prior variances. Under the Laplace approximation, twice the log marginal likelihood is
// -2 loss + log det P - log det H at the mode. Let G = I - P^(1/2) H^-1 P^(1/2). With W held fixed,
// the derivative in a group's log variance is sum(P_jj b_j^2 - G_jj) over the group's columns j.
// sum((G^2)_jj) over the same columns is twice the group's row sum of the Fisher information, and
// serves as its diagonal. Fisher scoring multiplies the variance by 1 + derivative / information.
//
// Leave-one-out. Removing row i changes g by -x_i r_i, so one Newton step gives the log-odds
// t_i - r_i x_i' (H - W_ii x_i x_i')^-1 x_i. That matrix is approximated by its diagonal.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "adsegment/targeting/options.hpp"
#include "targeting/features.hpp"

namespace adsegment::targeting {

inline double compute_sigmoid(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

// Returns clicks per impression or per unit of cost.
inline double apply_inverse_link(Objective objective, double linear_score) {
  return objective == Objective::kCtr ? compute_sigmoid(linear_score) : std::exp(linear_score);
}

struct DesignMatrix {
  struct Row {
    // Fixed term of the row's log-odds.
    double offset;
    double trials;
    double clicks;
  };
  std::vector<Row> rows;
  std::vector<Index> starts{0};
  std::vector<Term> terms;

  // Completes a row that consists of the `terms` appended since the previous call.
  void end_row(const Row& row) {
    rows.push_back(row);
    starts.push_back(std::ssize(terms));
  }
  std::span<const Term> operator[](Index row) const {
    return {terms.data() + starts[row], terms.data() + starts[row + 1]};
  }
  DesignMatrix& operator+=(const DesignMatrix& other);
};

using Variances = std::array<double, kFeatureGroupCount>;

// Statistics for updating the prior variances. Additive over independent regressions.
struct VarianceStatistics {
  // By feature group: twice the gradient and Fisher information of the log marginal likelihood with
  // respect to the log variance.
  Variances gradient{};
  Variances information{};

  VarianceStatistics& operator+=(const VarianceStatistics& other);
  // Returns `variances` after one bounded step of Fisher scoring.
  Variances update_variances(Variances variances) const;
};

class ClickRegression {
 public:
  ClickRegression() = default;
  ClickRegression(DesignMatrix design, const FeatureLayout& layout, Objective objective);

  // Finds the posterior mode under the prior `variances` by Newton's method, starting from the
  // current weights.
  void solve(const Variances& variances, const Context& context);

  // Returns the weights from the last solve(), in ascending feature order, for the features that
  // occur in the design matrix.
  std::vector<Term> get_weights() const;
  // Requires a prior call to solve(). Exact traces would need H^-1, so they are estimated from one
  // random probe vector seeded with `key`.
  VarianceStatistics compute_variance_statistics(std::uint64_t key, const Context& context) const;
  // Returns the approximate log-odds of `row` under a fit that excludes it, with the intercepts
  // held fixed. Requires a prior call to solve().
  double estimate_leave_one_out_score(Index row) const;

 private:
  using Vector = std::vector<double>;

  // Calls `visit(row, sums)` for every row in parallel, and returns the `size` accumulated sums.
  template <class Visit>
  Vector sum_rows(Index size, const Context& context, const Visit& visit) const;
  // Updates `row_fits_` for `weights`, and returns the negative log posterior.
  double compute_loss(const Vector& weights, const Context& context);
  // Updates `hessian_diagonal_`, and returns the gradient of the log posterior.
  Vector compute_gradient(const Context& context);
  // Returns X'WX * `direction`.
  Vector multiply_hessian(const Vector& direction, const Context& context) const;
  // Solves H x = `residual`, stopping when the squared preconditioned residual norm has fallen to
  // `tolerance` times its initial value.
  Vector solve_conjugate_gradient(Vector residual, double tolerance, const Context& context) const;

  struct RowFit {
    double log_odds;
    double residual;
    double variance;
  };

  // Features are renumbered as consecutive columns, so that vectors are short for ads with few
  // viewers.
  DesignMatrix design_;
  Objective objective_ = Objective::kCtr;
  Blocks blocks_;
  std::vector<RowFit> row_fits_;
  // Indexed by column.
  std::vector<std::int32_t> features_;
  std::vector<FeatureGroup> groups_;
  Vector weights_;
  Vector precisions_;
  Vector hessian_diagonal_;
};

}  // namespace adsegment::targeting
