#pragma once

#include <memory>

#include "lda/gibbs/chain.hpp"

namespace adsegment::lda::gibbs {

std::unique_ptr<Chain> create_cpu_chain(const ChainInput& input, const Context& context);

}  // namespace adsegment::lda::gibbs
