#pragma once

#include <numbers>

#include "common/simd_vector.hpp"

namespace adsegment::lda::batch {

// Returns exp(`x`) for `x` in [-80, 0], as 2^n times a polynomial in the remainder x - n ln 2.
template <class Register>
Register compute_register_exp(const Register& x) {
  // Adding this constant rounds to the nearest integer and leaves it in the low mantissa bits.
  constexpr float kRoundingConstant = 0x1.8p23F;
  const Register shifted = x * std::numbers::log2e_v<float> + kRoundingConstant;
  const Register remainder = x - (shifted - kRoundingConstant) * std::numbers::ln2_v<float>;
  Register series = remainder * (1 / 120.0F) + 1 / 24.0F;
  series = (((series * remainder + 1 / 6.0F) * remainder + 0.5F) * remainder + 1) * remainder + 1;
  const auto exponent = (reinterpret_cast<typename Register::Bits>(shifted.v) & 0xff) + 127;
  return series * Register{reinterpret_cast<typename Register::Vector>((exponent & 0xff) << 23)};
}

// Returns exp(digamma(`x`)) for positive `x`, with relative error 2e-5. Below `x` = 0.035 the
// result is held at about 1e-13, because the exact value soon underflows and a token would have
// zero weight in every topic.
template <class Lanes>
Lanes compute_exp_digamma(const Lanes& x) {
  // digamma(x) = digamma(x + 3) - 1 / x - 1 / (x + 1) - 1 / (x + 2), and exp(digamma(x + 3)) has a
  // short asymptotic series in z = x + 2.5.
  const Lanes bounded = clamp_max(clamp_min(x, 0.035F), 1e9F);
  const Lanes next = bounded + 1;
  const Lanes square = next * next;
  const Lanes negated_reciprocal_sum = (square * -3 + 1) / (bounded * next * (bounded + 2));
  const Lanes z = x + 2.5F;
  const Lanes inverse = Lanes::broadcast(1) / z;
  return (z + inverse * (inverse * inverse * (-37 / 5760.0F) + 1 / 24.0F)) *
         map_registers([](const auto& value) { return compute_register_exp(value); },
                       negated_reciprocal_sum);
}

}  // namespace adsegment::lda::batch
