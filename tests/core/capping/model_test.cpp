#include <cmath>

#include "capping/model/bins.hpp"
#include "capping/model/margin_model.hpp"
#include "common/ragged_builders.hpp"
#include "support.hpp"

namespace adsegment::capping {
namespace {

using CapModelTest = CoreTest;

TEST(BinsTest, AreContiguousAndOrdered) {
  for (Index bin = 0; bin < kMaxBins; ++bin) {
    EXPECT_EQ(get_bin_index(get_bin_max(bin - 1) + 1), bin);
    EXPECT_EQ(get_bin_index(get_bin_max(bin)), bin);
  }
  EXPECT_EQ(get_bin_max(kMaxBins - 1), Index{1} << 31);
}

// Returns six profiles: a 2 x 3 factorial design. Each factor also has one unobserved level.
Factors make_crossed_factors() {
  return {{std::vector<Code>{0, 0, 0, 1, 1, 1}, 3}, {std::vector<Code>{0, 1, 2, 0, 1, 2}, 4}};
}

TEST_F(CapModelTest, RecoversTrueRatesThatDeviateFromPowerLaw) {
  const auto compute_true_rate = [](Index profile, Index bin) {
    const auto exposure = static_cast<double>(bin + 1);
    const double first_effect = profile < 3 ? 1 : 30 * std::pow(exposure, -0.3);
    const auto second_effect = static_cast<double>(1 + profile % 3);
    return 1e-3 * first_effect * second_effect * (bin == 1 ? 2 : 1) / std::sqrt(exposure);
  };
  const RateCells table = build_ragged_array<RateCell>(
      context, make_even_blocks(6), [&](Index profile, auto& out, int) {
        for (Index bin = 0; bin < 12; ++bin)
          out.push_back({1e8, 1e8 * compute_true_rate(profile, bin)});
      });
  const RateModel model = fit_rate_model(table, make_crossed_factors(), context);
  for (Index profile = 0; profile < 6; ++profile) {
    const Numbers rates = model.predict_rates(make_crossed_factors(), profile);
    for (Index bin = 0; bin < 12; ++bin)
      EXPECT_NEAR(rates[bin] / compute_true_rate(profile, bin), 1, 0.01);
  }
  EXPECT_EQ(model.effects[1].intercepts[3], 0);
}

TEST_F(CapModelTest, OptimalCapIsWhereMarginalCostPassesMarginalRevenue) {
  // Revenue is 1 / exposure, and cost is the profile's price times exposure.
  const Numbers prices{1 / 5.0, 1 / 12.0, 1 / 30.0, 1 / 60.0, 1e-9, 3};
  ProfileTable table;
  for (const double price : prices) {
    constexpr double kCount = 1e6;
    ProfileSums& sums = table.sums.emplace_back(ProfileSums{1'000'000, {1, 10, 100}, {}});
    for (int exposure = 1; exposure <= 12; ++exposure) {
      const double cost = price * exposure;
      sums.bins.elements.push_back({kCount, kCount, kCount * 0.1 / exposure, kCount, kCount * cost,
                                    kCount * cost * cost, kCount, kCount});
    }
  }
  const auto fit_caps = [&](CapRange range) {
    return fit_margin_model(table, make_crossed_factors(), std::vector(6, range), false, context)
        .caps;
  };
  EXPECT_EQ(fit_caps({1, 12}), (Numbers{2, 3, 5, 7, 12, 1}));
  EXPECT_EQ(fit_caps({0, 6}), (Numbers{2, 3, 5, 6, 6, 0}));
  EXPECT_EQ(fit_caps({4, 3}), Numbers(6, 4));
}

}  // namespace
}  // namespace adsegment::capping
