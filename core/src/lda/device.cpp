#include "lda/device.hpp"

#include <memory>

#include "adsegment/common/error.hpp"
#include "lda/gpu/accelerator.hpp"

namespace adsegment::lda {

Context select_device(const Context& context, Device device) {
  if (device == Device::kCpu) return context.use_accelerator(nullptr);
  if (context.get_accelerator() != nullptr) return context;
  return context.use_accelerator(std::make_shared<gpu::Accelerator>(gpu::open_cuda_backend()));
}

void validate_device(LdaMethod method, Device device) {
  if (device == Device::kCpu || method == LdaMethod::kGibbs) return;
  throw InputError(R"(`device` is "cuda", which trains only with `method` = "gibbs", not ")" +
                   get_lda_method_names()[static_cast<int>(method)] +
                   R"(". Use `device` = "cpu".)");
}

}  // namespace adsegment::lda
