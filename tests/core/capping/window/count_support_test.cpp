#include "capping/window/count_support.hpp"

#include "support.hpp"

namespace adsegment::capping {
namespace {

// Element i of `pair_counts` is the number of pairs whose peak count is i + 1.
PeakCounts make_peak_counts(const std::vector<Index>& pair_counts) {
  PeakCounts peaks;
  for (Index i = 0; i < std::ssize(pair_counts); ++i) {
    for (Index pair = 0; pair < pair_counts[i]; ++pair) peaks.add_pair(i + 1);
  }
  return peaks;
}

TEST(PeakCounts, FindsCapDespiteLeaks) {
  EXPECT_EQ(make_peak_counts({500, 300, 900}).find_logged_cap(), 3);
  EXPECT_EQ(make_peak_counts({500, 300, 900, 4, 0, 1}).find_logged_cap(), 3);
  EXPECT_EQ(make_peak_counts({500, 300, 900, 30, 20, 15, 5}).find_logged_cap(), 3);
  EXPECT_EQ(make_peak_counts({500}).find_logged_cap(), 1);
}

TEST(PeakCounts, FindsNoCapInDecayingOrSmallSamples) {
  EXPECT_FALSE(make_peak_counts({1'000, 500, 250, 120, 60, 30, 15, 8, 4, 2, 1}).find_logged_cap());
  EXPECT_FALSE(make_peak_counts({2, 1, 3}).find_logged_cap());
  EXPECT_FALSE(PeakCounts().find_logged_cap());
}

TEST(CapSupport, CampaignWithoutEvidenceOfCapGetsOverallLimit) {
  const CapSupport support =
      find_cap_support({make_peak_counts({50, 900, 0, 0, 0, 0, 0, 1}), make_peak_counts({2}),
                        make_peak_counts({4, 2, 1, 1})});
  EXPECT_EQ(support.max_cap, 4);
  EXPECT_EQ(support.campaign_max_caps, (std::vector<Index>{2, 4, 4}));
  EXPECT_EQ(support.campaign_max_counts, (std::vector<Index>{2, 1, 4}));
}

}  // namespace
}  // namespace adsegment::capping
