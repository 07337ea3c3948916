#include "simulation/search_log.hpp"

#include <algorithm>

#include "adsegment/common/interrupt.hpp"
#include "audience/corpus.hpp"
#include "common/ragged_builders.hpp"
#include "common/sequence.hpp"
#include "simulation/distributions.hpp"

namespace adsegment::simulation {
namespace {

constexpr int kCommonWordCount = 40;
constexpr int kWordsPerInterest = 20;

struct AdEvent {
  std::int32_t ad;
  std::int32_t impressions;
  std::int32_t clicks;
};

class Simulator {
 public:
  explicit Simulator(const SearchLogOptions& options)
      : options_(options),
        salted_seed_(salt_seed(options.seed, Salt::kSimulation)),
        interests_(options.interests, 0.5) {}

  // A user's latent attributes. They depend only on the seed and the user index, not on the stream.
  struct UserProfile {
    RandomStream random;
    int primary_interest = 0;
    int secondary_interest = 0;
    int search_count = 0;

    int draw_interest() {
      return random.draw_uniform() < 0.75 ? primary_interest : secondary_interest;
    }
  };
  UserProfile make_profile(Index user, std::uint64_t stream) const {
    RandomStream random(combine_hash(salted_seed_, user));
    UserProfile profile{RandomStream(combine_hash(random.draw_bits(), stream))};
    profile.primary_interest = interests_.draw(random);
    profile.secondary_interest = interests_.draw(random);
    profile.search_count = 1 + draw_poisson(random, 4 * draw_gamma(random, 2));
    return profile;
  }

  void generate_searches(Index user, std::vector<audience::TokenCount>& out) const {
    UserProfile profile = make_profile(user, 1);
    for (int query = 0; query < profile.search_count; ++query) {
      const int first_token = kCommonWordCount + profile.draw_interest() * kWordsPerInterest;
      for (int word_count = 1 + draw_poisson(profile.random, 1.5); word_count > 0; --word_count) {
        const bool is_common = profile.random.draw_uniform() < 0.3;
        out.push_back({is_common ? common_words_.draw(profile.random)
                                 : first_token + interest_words_.draw(profile.random),
                       1});
      }
    }
  }

  void generate_ad_events(Index user, std::vector<AdEvent>& out) const {
    UserProfile profile = make_profile(user, 2);
    const double ctr_multiplier = draw_gamma(profile.random, 3);
    for (int row = 0; row < 2 * profile.search_count; ++row) {
      Index ad = profile.random.draw_index(options_.get_ad_count());
      if (profile.random.draw_uniform() < 0.1)
        ad = ad - get_ad_interest(ad) + profile.draw_interest();
      ad %= options_.get_ad_count();
      const double affinity =
          get_ad_interest(ad) == profile.primary_interest
              ? 1
              : 0.4 * static_cast<int>(get_ad_interest(ad) == profile.secondary_interest);
      RandomStream ad_random(combine_hash(~salted_seed_, ad));
      const double ctr =
          0.025 * draw_gamma(ad_random, 4) * ctr_multiplier * (1 + options_.signal * affinity);
      AdEvent event{static_cast<std::int32_t>(ad + 1), draw_geometric(profile.random, 0.7), 0};
      for (int i = 0; i < event.impressions; ++i)
        event.clicks += profile.random.draw_uniform() < ctr ? 1 : 0;
      out.push_back(event);
    }
  }

  int get_ad_interest(Index ad) const { return static_cast<int>(ad % options_.interests); }

 private:
  SearchLogOptions options_;
  std::uint64_t salted_seed_;
  ZipfDistribution interests_;
  ZipfDistribution common_words_{kCommonWordCount, 1};
  ZipfDistribution interest_words_{kWordsPerInterest, 0.8};
};

template <class Item>
Table make_user_table(const RaggedArray<Item>& rows) {
  std::vector<std::int32_t> users;
  users.reserve(rows.items.size());
  for (const Index user : make_interruptible_range(rows.size()))
    users.resize(rows.offsets[user + 1], static_cast<std::int32_t>(user + 1));
  return Table().add_column("user", std::move(users));
}

}  // namespace

SearchLog generate_search_log(Index user_count, const SearchLogOptions& options,
                              const Context& context) {
  const Simulator simulator(options);
  const Blocks blocks = make_even_blocks(user_count, 4'096);
  const auto events = build_ragged_array<AdEvent>(context, blocks, [&](Index user, auto& out, int) {
    simulator.generate_ad_events(user, out);
  });
  const auto words = audience::merge_duplicate_tokens(
      build_ragged_array<audience::TokenCount>(
          context, blocks,
          [&](Index user, auto& out, int) { simulator.generate_searches(user, out); }),
      context);
  const auto users = make_sequence<std::int32_t>(user_count, 1);
  const auto ads = make_sequence<std::int32_t>(options.get_ad_count(), 1);
  const auto tokens =
      make_sequence<std::int32_t>(kCommonWordCount + options.interests * kWordsPerInterest, 1);
  return {make_user_table(events)
              .add_column("ad", events.items, &AdEvent::ad)
              .add_column("impressions", events.items, &AdEvent::impressions)
              .add_column("clicks", events.items, &AdEvent::clicks),
          make_user_table(words)
              .add_column("token", words.items,
                          [](audience::TokenCount word) { return word.token + 1; })
              .add_column("count", words.items,
                          [](audience::TokenCount word) { return static_cast<int>(word.count); }),
          Table()
              .add_column("user", users)
              .add_column("interest", users,
                          [&](int user) {
                            return simulator.make_profile(user - 1, 0).primary_interest + 1;
                          }),
          Table().add_column("ad", ads).add_column(
              "interest", ads, [&](int ad) { return simulator.get_ad_interest(ad - 1) + 1; }),
          Table().add_column("token", tokens).add_column("interest", tokens, [](int token) {
            return token <= kCommonWordCount
                       ? 0
                       : (token - 1 - kCommonWordCount) / kWordsPerInterest + 1;
          })};
}

}  // namespace adsegment::simulation
