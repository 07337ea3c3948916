// The sufficient statistics of a MarginModel. They are additive over users.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "capping/model/profiles.hpp"
#include "capping/model/training_basis.hpp"

namespace adsegment::capping {

// An impression's click offset and cost offset are its relative rates under the response models.
// Both are 1 for a lifetime cap, which changes no rate.
struct BinSums {
  // Of the logged impressions whose count is in the bin.
  double impressions = 0;
  double click_offset = 0;
  double clicks = 0;
  double cost_offset = 0;
  double cost = 0;
  double cost_squares = 0;
  // The offsets that the highest cap in the bin serves, less those of the previous bin's.
  double added_click_offset = 0;
  double added_cost_offset = 0;

  BinSums& operator+=(const BinSums& other);
};

struct ProfileSums {
  // Of the clicks' values. A campaign's list value is known without clicks, so it is counted once
  // per impression.
  struct Values {
    double count = 0;
    double sum = 0;
    double squares = 0;
  };

  Index pair_count = 0;
  Values values;
  partition::ElementwiseSum<BinSums> bins;

  ProfileSums& operator+=(const ProfileSums& other);

  template <class Self, class Visit>
  static void visit_fields(Self& self, Visit& visit) {
    visit("pair_count", self.pair_count);
    visit("values", self.values);
    visit("bins", self.bins);
  }
};

using ProfileTable = KeyedSums<ProfileSums>;

// Users are divided into this many folds, to score rules on users that did not train them.
constexpr Index kCapFoldCount = 2;

// Returns the fold of the user of each pair in `log`.
Array<Code> assign_pair_folds(const ImpressionLog& log, std::uint64_t seed);

// Returns a table with one key column for each of `encodings`, then one for the fold.
ProfileTable sum_profiles(const PartitionedLog& log, const Encodings& encodings,
                          const TrainingBasis& basis, std::uint64_t seed, const Context& context);

// Returns `table`, a result of sum_profiles(), summed over all key columns but `key_indices`. If
// `excluded_fold` is given, the sums of that fold are left out.
ProfileTable merge_profiles(const ProfileTable& table, const std::vector<Index>& key_indices,
                            std::optional<Code> excluded_fold, const Context& context);

}  // namespace adsegment::capping
