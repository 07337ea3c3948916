#pragma once

#include "lda/model.hpp"

namespace adsegment::targeting {

// Returns, for each segment from 0, a comma-separated list of its most relevant tokens.
Texts find_distinctive_tokens(const lda::LdaModel& model, const Context& context);

}  // namespace adsegment::targeting
