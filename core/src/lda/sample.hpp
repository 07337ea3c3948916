#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "adsegment/common/interrupt.hpp"
#include "common/hash.hpp"
#include "common/ragged_builders.hpp"
#include "table/dictionary.hpp"

namespace adsegment::lda {

// Returns the shortest prefix of `users`, in hash order, whose total `get_cost(user)` reaches
// `budget`, or all `users` if their total is smaller. The result preserves the input order.
template <class GetCost>
std::vector<Code> sample_users(std::vector<Code> users, const Dictionary& ids, std::uint64_t seed,
                               Index budget, const GetCost& get_cost) {
  Index total_cost = 0;
  for (const Code user : make_interruptible_range(users)) total_cost += get_cost(user);
  if (total_cost <= budget) return users;

  // A histogram of costs by the top hash bits locates the cutoff, so only one bin needs sorting.
  constexpr Index kBinCount = 4'096;
  const std::uint64_t key = salt_seed(seed, Salt::kSample);
  const auto hash_user = [&](Code user) { return combine_hash(key, ids.hash_id(user)); };
  std::vector<Index> bin_costs(kBinCount);
  for (const Code user : make_interruptible_range(users))
    bin_costs[reduce_to_range(hash_user(user), kBinCount)] += get_cost(user);
  Index boundary_bin = 0;
  while (bin_costs[boundary_bin] < budget) budget -= bin_costs[boundary_bin++];
  std::vector<std::pair<std::uint64_t, Code>> boundary_users;
  for (const Code user : make_interruptible_range(users)) {
    if (reduce_to_range(hash_user(user), kBinCount) == boundary_bin)
      boundary_users.emplace_back(hash_user(user), user);
  }
  std::sort(boundary_users.begin(), boundary_users.end());
  auto last = boundary_users.begin();
  while ((budget -= get_cost(last->second)) > 0) ++last;
  std::erase_if(users, [&](Code user) { return std::pair(hash_user(user), user) > *last; });
  return users;
}

// Returns the `sample_size` users with the smallest hashes, in input order.
inline std::vector<Code> sample_users(std::vector<Code> users, const Dictionary& ids,
                                      std::uint64_t seed, Index sample_size) {
  return sample_users(std::move(users), ids, seed, sample_size, [](Code /*user*/) { return 1; });
}

// Returns `users` in a pseudorandom order, because id order may correlate with time or location.
inline std::vector<Code> shuffle_users(const std::vector<Code>& users, const Dictionary& ids,
                                       std::uint64_t seed, const Context& context) {
  const Index bin_count = std::min<Index>(std::ssize(users), 16'384);
  const std::uint64_t key = salt_seed(seed, Salt::kFirstTopic);
  const auto binned =
      group_items<Code>(context, std::ssize(users), bin_count, [&](Index i, const auto& emit) {
        emit(reduce_to_range(combine_hash(key, ids.hash_id(users[i])), bin_count), users[i]);
      });
  return {binned.items.begin(), binned.items.end()};
}

}  // namespace adsegment::lda
