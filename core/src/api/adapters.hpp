// What scikit-learn's and tidytext's conventions need beyond the public functions.
#pragma once

#include "adsegment/lda.hpp"

namespace adsegment::api {

// A scikit-learn transformer must accept one component.
constexpr IntegerRange kComponentCountRange{1, kMaxTopics};

// Like fit_lda(), but `component_count` is in kComponentCountRange.
LdaModel fit_estimator(const SparseMatrix& x, Index component_count, const LdaOptions& options,
                       const Context& context);

// Returns the weight of each segment (a column) for each row of `x`, which has no row names.
Matrix compute_membership_matrix(const LdaModel& model, const SparseMatrix& x,
                                 const Context& context);

// Returns the most probable segment of each token of each user. Columns: user, token, count,
// segment.
Table assign_tokens(const LdaModel& model, Users x, const Context& context);

}  // namespace adsegment::api
