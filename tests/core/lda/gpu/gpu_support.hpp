#pragma once

#include <memory>

#include "host_backend.hpp"
#include "lda/corpora.hpp"
#include "lda/gpu/accelerator.hpp"
#include "lda/settings.hpp"

namespace adsegment::lda::gpu {

inline Context use_backend(const Context& context, std::unique_ptr<Backend> backend) {
  return context.use_accelerator(std::make_shared<Accelerator>(std::move(backend)));
}

// `gpu_context` runs the GPU kernels through Thrust's CPU back end.
class GpuTest : public CoreTest {
 protected:
  Context gpu_context = use_backend(context, open_host_backend());
};

inline LdaSettings make_settings(Index k, Index iterations,
                                 Weighting weighting = Weighting::kBinary) {
  LdaSettings settings;
  settings.k = k;
  settings.iterations = iterations;
  settings.weighting = weighting;
  return settings;
}

}  // namespace adsegment::lda::gpu
