// A study's result tables and printed summary.
#pragma once

#include "evaluation/study.hpp"

namespace adsegment::evaluation {

Table build_gains_table(const CrossValidationResult& result);
// Appends the columns k, reach, reach_observed, lift, lower, upper and recall to `table`, and the
// cost and half-period columns that `schema` calls for.
Table add_gain_columns(Table table, const std::vector<GainRow>& rows,
                       const audience::EventSchema& schema);
Table build_summary_table(const CrossValidationResult& result);
Table build_fits_table(const CrossValidationResult& result);

Strings format_summary(const CrossValidationResult& result);

}  // namespace adsegment::evaluation
