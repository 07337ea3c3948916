#pragma once

#include <optional>

#include "capping/model/profiles.hpp"

namespace adsegment::capping {

// Returns the index in `encodings` of the feature `name`, if there is one.
std::optional<Index> find_encoding(const Encodings& encodings, const std::string& name);

// Returns `factors` followed by an interaction of the campaign with each other feature, or only
// with `feature_name` if it is given. There is none unless `encodings` has the campaign. An
// interaction has one level per combination in `training_levels`, and a last level for all others.
Factors add_interactions(Factors factors, const Encodings& encodings,
                         const CodeColumns& training_levels,
                         const std::optional<std::string>& feature_name = std::nullopt);

}  // namespace adsegment::capping
