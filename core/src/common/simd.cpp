#include "common/simd.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "adsegment/common/error.hpp"
#include "common/format.hpp"

namespace adsegment::inline common {
namespace {

SimdLevel detect_supported_level() {
#ifdef ADSEGMENT_X86_DISPATCH
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
      !__builtin_cpu_supports("bmi2")) {
    return SimdLevel::kBaseline;
  }
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return has_avx512 ? SimdLevel::kAvx512 : SimdLevel::kAvx2;
#else
  return SimdLevel::kBaseline;
#endif
}

}  // namespace

SimdLevel get_simd_level() {
  const char* setting = std::getenv("ADSEGMENT_SIMD");
  const std::string requested_level = setting != nullptr ? setting : "";
  if (requested_level.empty() || requested_level == "avx512") return detect_supported_level();
  if (requested_level == "avx2") return std::min(detect_supported_level(), SimdLevel::kAvx2);
  if (requested_level == "baseline") return SimdLevel::kBaseline;
  throw InputError("ADSEGMENT_SIMD is " + quote_text(requested_level) +
                   ". Set it to baseline, avx2 or avx512, or unset it.");
}

}  // namespace adsegment::inline common
