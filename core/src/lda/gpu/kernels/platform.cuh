// What differs inside a kernel between nvcc and a host compiler. With a host compiler, the kernels
// run serially through Thrust's CPU back end, which is how they are tested without a GPU.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

// The namespaces differ so that one program can link both compilations.
#ifdef __CUDACC__
#define ADSEGMENT_KERNELS cuda_kernels
#define ADSEGMENT_DEVICE __device__ __forceinline__
#define ADSEGMENT_UNROLL _Pragma("unroll")
#else
#define ADSEGMENT_KERNELS host_kernels
#define ADSEGMENT_DEVICE inline
#define ADSEGMENT_UNROLL
#endif

namespace adsegment::lda::gpu::ADSEGMENT_KERNELS {

using std::int32_t;
using std::int64_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;

// Four values that a thread loads or stores with one instruction.
template <class T>
struct alignas(4 * sizeof(T)) Quad {
  T values[4];
};

// Only integer atomics are used. They commute, so results do not depend on the order of threads.
ADSEGMENT_DEVICE uint32_t add_atomic(uint32_t* target, int32_t increment) {
#ifdef __CUDACC__
  return atomicAdd(target, static_cast<uint32_t>(increment));
#else
  const uint32_t previous = *target;
  *target += static_cast<uint32_t>(increment);
  return previous;
#endif
}

ADSEGMENT_DEVICE void maximize_atomic(uint32_t* target, uint32_t value) {
#ifdef __CUDACC__
  atomicMax(target, value);
#else
  *target = std::max(*target, value);
#endif
}

// `value` must not be 0.
ADSEGMENT_DEVICE uint32_t floor_log2(uint32_t value) {
#ifdef __CUDACC__
  return 31 - __clz(static_cast<int>(value));
#else
  return 31 - __builtin_clz(value);
#endif
}

template <class To, class From>
ADSEGMENT_DEVICE To cast_bits(From value) {
  static_assert(sizeof(To) == sizeof(From));
  To result;
  memcpy(&result, &value, sizeof(result));
  return result;
}

template <class T>
constexpr T divide_up(T dividend, T divisor) {
  return (dividend + divisor - 1) / divisor;
}

}  // namespace adsegment::lda::gpu::ADSEGMENT_KERNELS
