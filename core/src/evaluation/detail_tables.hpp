// A study's per-ad and per-user tables.
#pragma once

#include "evaluation/study.hpp"
#include "partition/partitioned_table.hpp"

namespace adsegment::evaluation {

struct AdQuery {
  Index k = 0;
  int rule = 0;
  bool in_sample = false;
  // Index into kReachLevels.
  int reach_index = kPrimaryReachIndex;
  Index fold = kNoFold;
};

// Returns one row per ad. Its segment is selected on all users or, if `query.fold` is set, on that
// fold's training users. Held-out metrics score each fold's selection. In-sample metrics are
// accompanied by those of shuffled labels.
Table build_ad_table(const Study& study, const AdQuery& query, const Context& context);

// Returns each user's fold (1-based) and out-of-fold segment for `k`.
partition::UserTable build_user_table(const Study& study, Index k, const Context& context);

}  // namespace adsegment::evaluation
