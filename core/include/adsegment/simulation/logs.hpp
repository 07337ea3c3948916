// The options and results of the simulators.
#pragma once

#include <cstdint>
#include <optional>

#include "adsegment/common/options.hpp"
#include "adsegment/table/table.hpp"

namespace adsegment {

constexpr IntegerRange kSearchLogSizeRange{1, 20'000'000};

struct SearchLogOptions {
  // The number of latent interests.
  Index interests = 12;
  // The number of ads. Defaults to three per interest.
  std::optional<Index> ads = {};
  // An ad that matches a user's primary interest has 1 + `signal` times the CTR of an unrelated ad.
  double signal = 4;
  std::uint64_t seed = kDefaultSeed;

  Index get_ad_count() const { return ads.value_or(3 * interests); }

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("interests", self.interests, IntegerRange{2, kMaxTopics});
    visit("ads", self.ads, kSearchLogSizeRange);
    visit("signal", self.signal, NumberRange{0, 100});
    visit("seed", self.seed, kSeedRange);
  }
};

// A simulated search engine log. Each user has a primary and a secondary interest, searches for
// interest-specific and common words, and is shown ads that are biased toward those interests.
struct SearchLog {
  Table events;     // user, ad, impressions, clicks
  Table behaviour;  // user, token, count
  Table truth;      // user, interest
  Table ads;        // ad, interest
  Table tokens;     // token, interest (0 for common words)
};

struct DisplayLogOptions {
  // The number of users, each with about 33 impressions.
  Index users = 20'000;
  std::uint64_t seed = kDefaultSeed;

  template <class Self, class Visit>
  static void visit_options(Self& self, Visit& visit) {
    visit("users", self.users, IntegerRange{1, 5'000'000});
    visit("seed", self.seed, kSeedRange);
  }
};

// Simulated display advertising from January to March 2024. The click probability of a view is the
// campaign's first_view_ctr * the user's CTR multiplier * (view number) ^ -fatigue.
// One user in ten has a high multiplier, and is also more likely to have clicks in `history`.
struct SimulatedDisplayLog {
  // Columns: user, campaign, time, viewed, clicked, ad_format, true_ctr.
  Table impressions;
  // Clicks in the preceding three months. Columns: user, campaign, time.
  Table history;
  // Columns: campaign, ad_format, first_view_ctr, fatigue.
  Table truth;
};

}  // namespace adsegment
