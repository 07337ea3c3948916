#pragma once

#include <memory>

#include "lda/gibbs/chain.hpp"
#include "lda/gpu/accelerator.hpp"

namespace adsegment::lda::gpu {

// Throws InputError if the device has too little memory. Use the chain on the calling thread only.
std::unique_ptr<gibbs::Chain> create_gpu_chain(const gibbs::ChainInput& input,
                                               Accelerator& accelerator, const Context& context);

}  // namespace adsegment::lda::gpu
