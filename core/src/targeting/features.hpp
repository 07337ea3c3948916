// User features of the score model: activity, segment memberships, indicators of the most
// common tokens, history and attributes. The indicators retain detail that a small number of topics
// loses.
#pragma once

#include <cstdint>
#include <vector>

#include "audience/audience.hpp"
#include "lda/scoring.hpp"
#include "targeting/attribute_features.hpp"
#include "targeting/history_features.hpp"

namespace adsegment::targeting {

// The weights of one group share a prior variance.
enum FeatureGroup : std::uint8_t {
  kIntercepts,
  kActivity,
  kAffinities,
  kSegments,
  kTokens,
  kHistory,
  kAttributes,
  kFeatureGroupCount
};

// Assigns feature indices: the four constants below, then segments 0 to `k`, then `common_tokens`,
// then the history features of the user and of the user and ad, then the attributes.
struct FeatureLayout {
  // The feature whose value is always 1.
  static constexpr std::int32_t kIntercept = 0;
  // log(1 + distinct tokens) and log((1 + total tokens) / (1 + distinct tokens)), each centred on
  // its training mean.
  static constexpr std::int32_t kLogDistinctTokens = 1;
  static constexpr std::int32_t kLogRepetition = 2;
  // See exposure_affinity.hpp. The value depends on the ad, so it is not stored in a user's terms.
  static constexpr std::int32_t kAffinity = 3;
  static constexpr std::int32_t kFirstSegment = 4;

  Index k = 0;
  Dictionary common_tokens;
  double mean_log_distinct_tokens = 0;
  double mean_log_repetition = 0;
  HistoryBaselines history;
  AttributeLayout attributes;

  Index get_first_token_index() const { return kFirstSegment + k + 1; }
  Index get_first_history_index() const { return get_first_token_index() + common_tokens.size(); }
  Index get_first_pair_index() const {
    return get_first_history_index() + (history.is_present() ? kUserHistoryFeatureCount : 0);
  }
  Index get_first_attribute_index() const {
    return get_first_pair_index() + (history.is_present() ? kPairFeatureCount : 0);
  }
  Index size() const { return get_first_attribute_index() + attributes.size(); }
  bool is_segment(Index feature) const {
    return feature >= kFirstSegment && feature < get_first_token_index();
  }
  // Indices from size() upward are per-ad intercepts.
  FeatureGroup get_group(Index feature) const;

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("k", self.k);
    visit("common_tokens", self.common_tokens);
    visit("usual_breadth", self.mean_log_distinct_tokens);
    visit("usual_repeats", self.mean_log_repetition);
    visit.since(2, "history", self.history);
    visit.since(2, "attributes", self.attributes);
  }

  void validate_fields(const Validator& validator) const {
    validator.check_range("usual_breadth", mean_log_distinct_tokens, -kMaxWeight, kMaxWeight);
    validator.check_range("usual_repeats", mean_log_repetition, -kMaxWeight, kMaxWeight);
  }
};

// Returns a layout with the parts that all folds share: `k`, `history` and `attributes`. None uses
// an event from the split on. An attribute value needs at least `min_users` users.
FeatureLayout build_base_layout(const audience::Audience& audience, Index k, Index min_users,
                                const Context& context);

// Completes `layout`: selects the common tokens among those known to `topics`, and computes the
// feature means from `users`, each of whom must have a token. `codes` maps each token of `corpus`
// to its code in `topics`, or is empty if the codes are equal.
FeatureLayout add_token_features(FeatureLayout layout, const audience::Corpus& corpus,
                                 const std::vector<Code>& users, const lda::Topics& topics,
                                 const std::vector<Code>& codes);

struct UserFeatures {
  // A segment feature's value is the square root of the user's membership.
  RaggedArray<Term> terms;
  // Each user's top segment, or 0 if the user has no known token.
  Array<lda::Label> labels;
  // By user. Has no groups if there is no history.
  RaggedArray<PairFeatures> pairs;

  // Returns the features of `user` for `ad`, or null if the user's history lacks it.
  const PairFeatures* find_pair(Index user, Index ad) const;
};

// `codes` is as above. `ads` defines the ad codes of `UserFeatures::pairs`.
UserFeatures compute_user_features(const FeatureLayout& layout, const lda::Topics& topics,
                                   const audience::Audience& users, const std::vector<Code>& codes,
                                   const Dictionary& ads, const Context& context);

}  // namespace adsegment::targeting
