// Model files, in the format that the R and Python packages share. adsegment.hpp has the contract
// that all functions share.
#pragma once

#include <string>
#include <variant>

#include "adsegment/caps.hpp"
#include "adsegment/plan.hpp"

namespace adsegment {

using SavedModel = std::variant<LdaModel, TargetingPlan, CapPolicy>;

// Writes a model file atomically: if the write fails, an existing file is unchanged.
// - `model`: a policy must not have learners.
// - `path`: in UTF-8, in an existing directory.
void save_model(const SavedModel& model, const std::string& path,
                const Context& context = Context());

// Reads and validates a model file.
// - `path`: in UTF-8, a file from save_model() in this or an earlier version.
SavedModel load_model(const std::string& path, const Context& context = Context());

}  // namespace adsegment
