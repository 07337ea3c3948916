#pragma once

#include "capping/log/impression_rows.hpp"

namespace adsegment::capping {

struct SortedLog {
  // `log.features` is empty.
  ImpressionLog log;
  // For each pair, the indices of the input rows at the time of its first impression.
  RaggedArray<Index> first_rows;
};

// Sorts `rows` by user, campaign and time. The result does not depend on the input order. Frees
// columns of `rows` once they are consumed.
SortedLog sort_rows(ImpressionRows& rows, const Context& context);

}  // namespace adsegment::capping
