#include "stats/linear_algebra.hpp"

// Without SIMD, the result is the same on every processor.
#define EIGEN_DONT_VECTORIZE
#include <Eigen/Cholesky>

namespace adsegment::stats {

std::vector<double> invert_positive_definite(const std::vector<double>& matrix, Index size) {
  const Eigen::LDLT<Eigen::MatrixXd> factorization(
      Eigen::Map<const Eigen::MatrixXd>(matrix.data(), size, size));
  std::vector<double> inverse;
  inverse.reserve(matrix.size());
  for (Index column = 0; column < size; ++column) {
    const Eigen::VectorXd solution = factorization.solve(Eigen::VectorXd::Unit(size, column));
    inverse.insert(inverse.end(), solution.data(), solution.data() + size);
  }
  return inverse;
}

}  // namespace adsegment::stats
