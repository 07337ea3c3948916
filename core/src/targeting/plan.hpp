#pragma once

#include <array>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "adsegment/targeting/options.hpp"
#include "audience/partitioned_audience.hpp"
#include "lda/model.hpp"
#include "targeting/features.hpp"
#include "targeting/gains.hpp"
#include "targeting/selected_segments.hpp"

namespace adsegment::targeting {

// A targeting plan: each ad's selected segments and lists, the model that scores any user for any
// ad, and the held-out gains of these methods. A plan of format version 1 has no lists, baselines
// or `ad_details`.
struct Plan {
  static constexpr const char* kKind = "targeting_plan";
  static constexpr const char* kExpected = "a plan from plan_targeting()";

  struct Ad {
    evaluation::Counts counts;
    // Score threshold at which the selected users meet `reach`.
    double min_score;

    static constexpr std::tuple kStoredMembers{&Ad::counts, &Ad::min_score};
  };

  struct AdDetails {
    double cost;
    // The fraction to select of the users whose score is tied with `Ad::min_score`.
    double tie_fraction;

    static constexpr std::tuple kStoredMembers{&AdDetails::cost, &AdDetails::tie_fraction};
  };

  lda::LdaModel model;
  double reach = 0;
  Index fold_count = 0;
  Objective objective = Objective::kCtr;
  audience::EventSchema schema;
  Dictionary ad_ids;
  Array<Ad> ads;
  Array<AdDetails> ad_details;
  SegmentSelection selection;
  TierModel tiers;
  RaggedArray<SelectedList> selected_lists;
  // Indexed by segment, including segment 0.
  Texts distinctive_tokens;
  FeatureLayout feature_layout;
  // A user's linear score for an ad is the dot product of the user's terms with `shared_weights`
  // plus the ad's `ad_coefficients`.
  Array<float> shared_weights;
  RaggedArray<Term> ad_coefficients;
  std::array<MethodGains, kMethodCount> gains;
  Strings caveats;

  bool has_tiers() const { return !tiers.weights.empty(); }

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("model", self.model);
    visit("reach", self.reach);
    visit("folds", self.fold_count);
    visit("ad_ids", self.ad_ids);
    visit("ads", self.ads);
    visit("purchases", self.selection.segments);
    visit("words", self.distinctive_tokens);
    visit("traits", self.feature_layout);
    visit("shared_weights", self.shared_weights);
    visit("departures", self.ad_coefficients);
    visit("segment_gains", self.gains[kSegmentMethod].gains);
    visit("score_gains", self.gains[kScoreMethod].gains);
    visit("caveats", self.caveats);
    visit.since(2, "objective", self.objective);
    visit.since(2, "schema", self.schema);
    visit.since(2, "ad_details", self.ad_details);
    visit.since(2, "segment_ratios", self.selection.ratios);
    visit.since(2, "tiers", self.tiers);
    visit.since(2, "lists", self.selected_lists);
    for (int method = 0; method < kMethodCount; ++method) {
      const std::string name = "methods." + get_method_names()[method];
      if (method != kSegmentMethod && method != kScoreMethod) {
        visit.since(2, name + ".gains", self.gains[method].gains);
      }
      visit.since(2, name + ".details", self.gains[method].details);
      visit.since(2, name + ".advantages", self.gains[method].advantages);
    }
  }

  void validate_fields(const Validator& validator) const;
};

// The gains are cross-validated over `fold_count` folds. The rest of the plan is fitted to all
// users, or to a sample if `audience` is partitioned. If `objective` is unset, it is kCpc for a log
// with cost and kCtr otherwise.
Plan plan_targeting(const audience::PartitionedAudience& audience, const lda::LdaSettings& settings,
                    double reach, Index fold_count, std::optional<Objective> objective,
                    const Context& context);

}  // namespace adsegment::targeting
