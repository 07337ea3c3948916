#pragma once

#include <vector>

#include "audience/read_users.hpp"
#include "partition/partitioned_table.hpp"
#include "targeting/plan.hpp"

namespace adsegment::targeting {

// Returns the plan's codes for `ads`, sorted and deduplicated. Throws InputError for an unknown ad.
std::vector<Code> find_ads(const Plan& plan, const Field& ads, const Context& context);

// Returns what audience::read_users() needs to read new users as the plan's were read.
audience::ModelInputs get_model_inputs(const Plan& plan);

// Returns the columns user, ad and score, ordered by user and then by ad. The score is the expected
// clicks per impression or, for the objective kCpc, per unit of cost.
Table score_users(const Plan& plan, const audience::Audience& users, const std::vector<Code>& ads,
                  const Context& context);

// Returns each user's top segment as lda::make_membership_table() does, with the column tier if
// `plan` has tiers.
Table assign_tiered_segments(const audience::Audience& users, const Plan& plan,
                             const Context& context);

// Splits the partitions of `users` first, because the output has one row per user and ad.
partition::UserTable score_users(const Plan& plan,
                                 const partition::Partitioned<audience::Audience>& users,
                                 const std::vector<Code>& ads, const Context& context);

}  // namespace adsegment::targeting
