// Input that exceeds these limits is rejected. docs/limits.md lists them for users.
#pragma once

#include "adsegment/common/array.hpp"

namespace adsegment::inline common {

constexpr Index kMaxTopics = 4'096;
constexpr Index kMaxLabels = 50'000;
constexpr Index kMaxFolds = 100;
constexpr Index kMaxRows = 2'000'000'000;
// The maximum number of distinct users, ads or tokens.
constexpr Index kMaxIds = 2'000'000'000;
// The maximum number of (token, segment) pairs with a nonzero count.
constexpr Index kMaxModelCounts = 2'000'000'000;
constexpr Index kMaxCount = 2'000'000'000;
constexpr Index kMaxIterations = 1'000'000;
constexpr Index kMaxInnerSteps = 1'000;
constexpr Index kMaxThreads = 1'024;
constexpr Index kMaxDenseCells = 1'000'000'000;
constexpr double kMinPrior = 1e-9;
constexpr double kMaxPrior = 1e6;
// Every integer up to this value is represented by a distinct double.
constexpr Index kMaxExactDouble = (Index{1} << 53) - 1;

}  // namespace adsegment::inline common
