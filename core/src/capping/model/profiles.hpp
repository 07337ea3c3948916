#pragma once

#include "capping/log/keyed_sums.hpp"
#include "capping/model/encoding.hpp"

namespace adsegment::capping {

// A categorical variable over profiles. A model has one effect per level.
struct Factor {
  Array<Code> profile_levels;
  Index level_count;
};
using Factors = std::vector<Factor>;

// The distinct combinations of levels among a log's pairs. All pairs of a profile get the same cap.
using Profiles = KeyedGroups;

// Returns one factor per element of `encodings`, from the corresponding column of `levels`.
Factors make_factors(const CodeColumns& levels, const Encodings& encodings);

Profiles find_profiles(const ImpressionLog& log, const Encodings& encodings,
                       const Context& context);

// Returns the number of pairs in each profile, over all partitions of `log`.
KeyedSums<Index> count_pairs_by_profile(const PartitionedLog& log, const Encodings& encodings,
                                        const Context& context);

// Returns the pair indices of each profile, in ascending order.
RaggedArray<Code> group_pairs_by_profile(const Profiles& profiles, const Context& context);

// Returns the factors of a single profile that has the unseen level of every encoding.
Factors make_unseen_profile(const Encodings& encodings);

}  // namespace adsegment::capping
