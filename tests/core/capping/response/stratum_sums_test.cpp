#include "capping/response/stratum_sums.hpp"

#include "support.hpp"

namespace adsegment::capping {
namespace {

class StratumSumsTest : public testing::Test {
 protected:
  StratumSums sum_pair(const Terms& coefficients, TermMatrix* second_moments = nullptr) const {
    StratumSums sums(Response::kClicks, coefficients, {0, times.back()});
    sums.add_pair({std::ssize(times), times.data(), outcomes.data(), nullptr, &imputations}, 1,
                  second_moments);
    return sums;
  }

  Numbers times{0, 60, 4'000, 50'000, 50'100, 300'000, 900'000};
  std::vector<std::uint8_t> outcomes{kViewed, kClicked, kUnviewed, kViewed,
                                     kViewed, kClicked, kViewed};
  Imputations imputations;
};

TEST_F(StratumSumsTest, ScoreOfLogExposureIsObservedMinusExpected) {
  EXPECT_NEAR(sum_pair({}).compute_score()[0], std::log(2 * 5) - 2 * std::log(720) / 6, 1e-12);
}

TEST_F(StratumSumsTest, InformationIsNegativeDerivativeOfScore) {
  Terms coefficients{};
  coefficients.fill(-0.1);
  TermMatrix second_moments{};
  TermMatrix information{};
  const StratumSums sums = sum_pair(coefficients, &second_moments);
  sums.add_information(information, second_moments);
  constexpr double kStep = 1e-6;
  for (int i = 0; i < kTermCount; ++i) {
    Terms shifted = coefficients;
    shifted[i] += kStep;
    const Terms score = sum_pair(shifted).compute_score();
    for (int j = i; j < kTermCount; ++j) {
      EXPECT_NEAR((sums.compute_score()[j] - score[j]) / kStep, information[i][j], 1e-4);
    }
  }
}

}  // namespace
}  // namespace adsegment::capping
