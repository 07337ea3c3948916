// SIMD vectors of 16 floats, held in as many registers as the SIMD level requires. The summation
// order is identical at every level.
#pragma once

#include <cstdint>
#include <cstring>

#include "adsegment/common/array.hpp"

namespace adsegment::inline common {

constexpr int kLaneCount = 16;

// Four floats or 32-bit integers: the register width that every supported processor has.
constexpr int kMinRegisterWidth = 4;
using Float4 = float __attribute__((vector_size(16)));
using Int4 = std::int32_t __attribute__((vector_size(16)));

template <class Vector4>
auto sum_lanes(Vector4 lanes) {
  return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}

template <int kWidth>
struct Register;
template <>
struct Register<4> {
  using Vector [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]] = float;
  using Bits [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]] = std::int32_t;
};
template <>
struct Register<8> {
  using Vector [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = float;
  using Bits [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = std::int32_t;
};
template <>
struct Register<16> {
  using Vector [[gnu::vector_size(64), gnu::aligned(4), gnu::may_alias]] = float;
  using Bits [[gnu::vector_size(64), gnu::aligned(4), gnu::may_alias]] = std::int32_t;
};

// `kSize` floats in registers of `kWidth` lanes. A single vector type would be simpler, but GCC
// spills a vector that is wider than the registers to memory, which is three times slower.
template <int kWidth, int kSize = kLaneCount>
struct SimdVector {
  using Half = SimdVector<kWidth, kSize / 2>;
  Half low;
  Half high;

  static SimdVector broadcast(float value) {
    return {Half::broadcast(value), Half::broadcast(value)};
  }
  static SimdVector load(const float* values) {
    return {Half::load(values), Half::load(values + kSize / 2)};
  }
  void store(float* values) const {
    low.store(values);
    high.store(values + kSize / 2);
  }

  float operator[](int lane) const { return lane < kSize / 2 ? low[lane] : high[lane - kSize / 2]; }
  Float4 reduce_to_float4() const { return (low + high).reduce_to_float4(); }
};

template <int kWidth>
struct SimdVector<kWidth, kWidth> {
  using Vector = typename Register<kWidth>::Vector;
  using Bits = typename Register<kWidth>::Bits;
  Vector v;

  static SimdVector broadcast(float value) { return {value - Vector{}}; }
  static SimdVector load(const float* values) { return {*reinterpret_cast<const Vector*>(values)}; }
  void store(float* values) const { *reinterpret_cast<Vector*>(values) = v; }

  float operator[](int lane) const { return v[lane]; }
  Float4 reduce_to_float4() const {
    if constexpr (kWidth == kMinRegisterWidth) {
      return v;
    } else {
      SimdVector<kWidth / 2, kWidth> halves;
      std::memcpy(&halves, &v, sizeof(halves));
      return halves.reduce_to_float4();
    }
  }
};

// Applies `operation` to the corresponding registers of `first` and `others`.
template <class Operation, int kWidth, int kSize, class... Others>
SimdVector<kWidth, kSize> map_registers(const Operation& operation,
                                        const SimdVector<kWidth, kSize>& first,
                                        const Others&... others) {
  if constexpr (kSize == kWidth) {
    return operation(first, others...);
  } else {
    return {map_registers(operation, first.low, others.low...),
            map_registers(operation, first.high, others.high...)};
  }
}

// Lane-wise operators. `b` is a vector of the same type as `a`, or a float that is broadcast.
#define ADSEGMENT_LANE_OPERATOR(op)                                                             \
  template <int kWidth, int kSize>                                                              \
  auto operator op(const SimdVector<kWidth, kSize>& a, const SimdVector<kWidth, kSize>& b) {    \
    using SingleRegister = SimdVector<kWidth, kWidth>;                                          \
    return map_registers([](const SingleRegister& x,                                            \
                            const SingleRegister& y) { return SingleRegister{x.v op y.v}; },    \
                         a, b);                                                                 \
  }                                                                                             \
  template <int kWidth, int kSize>                                                              \
  auto operator op(const SimdVector<kWidth, kSize>& a, float b) {                               \
    using SingleRegister = SimdVector<kWidth, kWidth>;                                          \
    return map_registers([b](const SingleRegister& x) { return SingleRegister{x.v op b}; }, a); \
  }
ADSEGMENT_LANE_OPERATOR(+)
ADSEGMENT_LANE_OPERATOR(-)
ADSEGMENT_LANE_OPERATOR(*)
ADSEGMENT_LANE_OPERATOR(/)
#undef ADSEGMENT_LANE_OPERATOR

// Returns `if_negative` in lanes where the sign bit of `condition` is set, and `otherwise` in the
// rest. Uses the sign bit because GCC compiles a comparison for the baseline target before
// inlining.
template <int kWidth, int kSize>
auto select_if_negative(const SimdVector<kWidth, kSize>& condition,
                        const SimdVector<kWidth, kSize>& if_negative,
                        const SimdVector<kWidth, kSize>& otherwise) {
  using SingleRegister = SimdVector<kWidth, kWidth>;
  using Bits = typename SingleRegister::Bits;
  const auto blend_by_sign = [](const SingleRegister& sign, const SingleRegister& a,
                                const SingleRegister& b) {
    const Bits mask = reinterpret_cast<Bits>(sign.v) >> 31;
    return SingleRegister{reinterpret_cast<typename SingleRegister::Vector>(
        (reinterpret_cast<Bits>(a.v) & mask) | (reinterpret_cast<Bits>(b.v) & ~mask))};
  };
  return map_registers(blend_by_sign, condition, if_negative, otherwise);
}

template <int kWidth, int kSize>
auto clamp_min(const SimdVector<kWidth, kSize>& lanes, float min_value) {
  return select_if_negative(lanes - min_value, lanes.broadcast(min_value), lanes);
}

template <int kWidth, int kSize>
auto clamp_max(const SimdVector<kWidth, kSize>& lanes, float max_value) {
  return select_if_negative(lanes - max_value, lanes, lanes.broadcast(max_value));
}

template <int kWidth>
float sum_lanes(const SimdVector<kWidth>& lanes) {
  return sum_lanes(lanes.reduce_to_float4());
}

// Returns the horizontal sums of `first`, `second`, `third` and `fourth`, one per lane.
template <class Lanes>
Float4 sum_four_vectors(const Lanes& first, const Lanes& second, const Lanes& third,
                        const Lanes& fourth) {
  const Float4 a = first.reduce_to_float4();
  const Float4 b = second.reduce_to_float4();
  const Float4 c = third.reduce_to_float4();
  const Float4 d = fourth.reduce_to_float4();
  const Float4 ab = Float4{a[0], b[0], a[1], b[1]} + Float4{a[2], b[2], a[3], b[3]};
  const Float4 cd = Float4{c[0], d[0], c[1], d[1]} + Float4{c[2], d[2], c[3], d[3]};
  return Float4{ab[0], ab[1], cd[0], cd[1]} + Float4{ab[2], ab[3], cd[2], cd[3]};
}

// Rounds `count` up to a multiple of `kLaneCount`.
constexpr Index pad_to_lanes(Index count) {
  return (count + kLaneCount - 1) / kLaneCount * kLaneCount;
}

}  // namespace adsegment::inline common
