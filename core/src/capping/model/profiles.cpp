#include "capping/model/profiles.hpp"

#include "common/ragged_builders.hpp"

namespace adsegment::capping {
namespace {

KeyedSums<Index> count_partition_pairs(const ImpressionLog& log, const Encodings& encodings,
                                       const Context& context) {
  const Profiles profiles = find_profiles(log, encodings, context);
  std::vector<Index> pair_counts(profiles.size());
  for (const Code profile : profiles.grouping.group_ids) ++pair_counts[profile];
  return {profiles.keys, std::move(pair_counts)};
}

}  // namespace

Factors make_factors(const CodeColumns& levels, const Encodings& encodings) {
  Factors factors;
  for (Index i = 0; i < std::ssize(encodings); ++i)
    factors.push_back({levels[i], encodings[i].size()});
  return factors;
}

Profiles find_profiles(const ImpressionLog& log, const Encodings& encodings,
                       const Context& context) {
  CodeColumns levels;
  for (const Encoding& encoding : encodings) {
    levels.push_back(encoding.encode(log.get_feature(encoding.name), context));
  }
  return {levels, log.get_pair_count(), context};
}

KeyedSums<Index> count_pairs_by_profile(const PartitionedLog& log, const Encodings& encodings,
                                        const Context& context) {
  return partition::reduce_partitions<"capping.count_partition_pairs", count_partition_pairs>(
      context, log.partitions, encodings);
}

RaggedArray<Code> group_pairs_by_profile(const Profiles& profiles, const Context& context) {
  const Array<Code>& pair_profiles = profiles.grouping.group_ids;
  return group_items<Code>(
      context, pair_profiles.size(), profiles.size(),
      [&](Index pair, const auto& emit) { emit(pair_profiles[pair], static_cast<Code>(pair)); });
}

Factors make_unseen_profile(const Encodings& encodings) {
  Factors factors;
  for (const Encoding& encoding : encodings) {
    factors.push_back({std::vector<Code>{encoding.get_unseen_level()}, encoding.size()});
  }
  return factors;
}

}  // namespace adsegment::capping
