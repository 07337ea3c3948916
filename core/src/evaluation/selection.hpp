#pragma once

#include <array>
#include <cstdint>

#include "adsegment/evaluation/options.hpp"
#include "evaluation/cells.hpp"

namespace adsegment::evaluation {

// A rule is a (SelectBy, Constraint) pair.
constexpr int kConstraintCount = 4;
constexpr int kRuleCount = 3 * kConstraintCount;

constexpr int get_rule_index(SelectBy select_by, Constraint constraint) {
  return static_cast<int>(select_by) * kConstraintCount + static_cast<int>(constraint);
}

// Returns each rule's best element of `cells` (one ad), or null if no segment with training users
// satisfies the rule's constraint. Comparisons use exact integer arithmetic.
std::array<const Cell*, kRuleCount> select_best_cells(std::span<const Cell> cells, Index k);

}  // namespace adsegment::evaluation
