#pragma once

#include <cstdint>
#include <type_traits>

// MinGW misaligns the stack for AVX spills, so Windows uses the baseline level.
#if defined(__x86_64__) && !defined(_WIN32)
#define ADSEGMENT_X86_DISPATCH
#endif

namespace adsegment::inline common {

enum class SimdLevel : std::uint8_t { kBaseline, kAvx2, kAvx512 };

// Returns the highest level that the processor supports, capped by ADSEGMENT_SIMD if that is set.
SimdLevel get_simd_level();

namespace simd {

template <int kWidth, class Kernel>
auto invoke_kernel(const Kernel& kernel) {
  if constexpr (std::is_invocable_v<Kernel>) {
    return kernel();
  } else {
    return kernel(std::integral_constant<int, kWidth>());
  }
}

template <class Kernel>
[[gnu::flatten]] auto run_baseline_kernel(const Kernel& kernel) {
  return invoke_kernel<4>(kernel);
}

#ifdef ADSEGMENT_X86_DISPATCH
template <class Kernel>
[[gnu::flatten, gnu::target("avx2,bmi,bmi2,prfchw")]] auto run_avx2_kernel(const Kernel& kernel) {
  return invoke_kernel<8>(kernel);
}

template <class Kernel>
[[gnu::flatten, gnu::target("avx512f,avx512bw,avx512dq,avx512vl,bmi,bmi2,prfchw")]] auto
run_avx512_kernel(const Kernel& kernel) {
  return invoke_kernel<16>(kernel);
}
#endif

}  // namespace simd

// Runs `kernel`, compiled for `level` together with its callees in the same translation unit. If
// `kernel` takes an argument, it receives the register width, for SimdVector<width>. Kernels fix
// their summation order in the source, so every level gives the same result.
template <class Kernel>
auto dispatch_simd([[maybe_unused]] SimdLevel level, const Kernel& kernel) {
#ifdef ADSEGMENT_X86_DISPATCH
  if (level == SimdLevel::kAvx512) return simd::run_avx512_kernel(kernel);
  if (level == SimdLevel::kAvx2) return simd::run_avx2_kernel(kernel);
#endif
  return simd::run_baseline_kernel(kernel);
}

}  // namespace adsegment::inline common
