// The columns that the results of all replays share.
#pragma once

#include <string>
#include <vector>

#include "adsegment/table/table.hpp"
#include "capping/log/grouping.hpp"
#include "capping/replay/intervals.hpp"

namespace adsegment::capping {

// Adds the columns from impressions to score and, if `is_reweighted`, the raw_* columns.
void add_total_columns(Table& table, const std::vector<ReplayResult>& rows, bool is_reweighted);
// Adds the confidence interval of `value` as the columns `prefix` + "lower" and `prefix` + "upper".
void add_interval_columns(Table& table, const std::vector<ReplayResult>& rows,
                          stats::Estimate ReplayResult::* value, const std::string& prefix);
void add_gain_column(Table& table, const std::vector<ReplayResult>& rows);
// Adds the columns users_reached, frequency and note. A note is `notes`, followed by kFewClicksNote
// where that applies, and is missing if there is nothing to say.
void add_reach_and_note_columns(Table& table, const std::vector<ReplayResult>& rows,
                                const Strings& notes);

// Returns a table of `group_labels`, `leading_columns` and all results in `rows`.
Table make_replay_table(const Features& group_labels, const Table& leading_columns,
                        const std::vector<ReplayResult>& rows, const ReplayOptions& options);

// Returns `features` as columns, followed by `other_columns`. Throws InputError if a name is in
// both.
Table prepend_features(const Features& features, const Table& other_columns);

}  // namespace adsegment::capping
