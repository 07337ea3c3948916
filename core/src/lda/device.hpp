#pragma once

#include "adsegment/common/context.hpp"
#include "adsegment/lda/options.hpp"

namespace adsegment::lda {

// Returns a copy of `context` that runs Gibbs sampling and inference on `device`. For kCuda, it
// opens the GPU unless `context` already has an accelerator, and throws InputError if there is
// none. The GPU's memory is released with the last copy of the result.
Context select_device(const Context& context, Device device);

// Throws InputError if `method` cannot train on `device`.
void validate_device(LdaMethod method, Device device);

}  // namespace adsegment::lda
