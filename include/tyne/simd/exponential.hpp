// Functions with an exponential tail, written once over the primitives. NaN stays NaN.
#pragma once

#include <numbers>

#include "tyne/simd/compiler.hpp"
#include "tyne/simd/target.hpp"

namespace tyne::simd {

/// The coefficients start from the constant term.
template <Target T>
TYNE_INLINE typename T::Floats polynomial(const typename T::Floats& x, float constant, auto... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return typename T::Floats(constant);
  } else {
    return T::multiply_add(typename T::Floats(constant), x, polynomial<T>(x, higher...));
  }
}

/// e^x as `power * (1 + excess)`, for a formula that adds it to a number near 1. The target's own `exp` is slower,
/// as it is also right where this power of two has already become zero or infinite: from |x| = 87.7.
template <Target T>
struct Exponential {
  using Floats = typename T::Floats;

  Floats power;
  Floats excess;  ///< with a relative error below 6e-7

  TYNE_INLINE explicit Exponential(const Floats& unbounded) {
    const Floats x = T::clamp(unbounded, Floats(-88.0F), Floats(89.0F));
    // In a sum this large only whole numbers remain, and its low bits are a float's biased exponent.
    const Floats rounder(0x1.8p23F + 127);
    const Floats biased = T::multiply_add(rounder, x, Floats(std::numbers::log2e_v<float>));
    const Floats doublings = biased - rounder;
    power = T::from_bits(T::to_bits(biased) << 23);
    // log(2) in two parts, the first so short that its product is exact.
    constexpr float rough = 355.0F / 512;
    constexpr auto surplus = static_cast<float>(rough - std::numbers::ln2);
    const Floats rest = T::multiply_add(T::multiply_add(x, doublings, Floats(-rough)), doublings, Floats(surplus));
    excess = T::multiply_add(rest, rest * rest, polynomial<T>(rest, 0.499994F, 0.16666831F, 0.0418726F, 0.008338072F));
  }
};

/// x above zero, and e^x - 1 below. The error is relative.
template <Target T>
TYNE_INLINE typename T::Floats elu(const typename T::Floats& x) {
  using Floats = typename T::Floats;
  const Exponential<T> tail(x);
  return T::where(is_less, x, Floats(0.0F), T::multiply_add(tail.power - Floats(1.0F), tail.power, tail.excess), x);
}

/// x times the normal distribution's share below x. The share beyond |x| is 1 / (2 p(|x|)^16), where p is a minimax
/// fit whose relative error is 2e-6 near zero and 2e-5 at 4. Far out its power overflows, which makes the share zero.
template <Target T>
TYNE_INLINE typename T::Floats gelu(const typename T::Floats& x) {
  using Floats = typename T::Floats;
  const Floats distance = T::min(T::abs(x), Floats(16.0F));
  Floats odds = polynomial<T>(distance, 1.0F, 0.04986542F, 0.021151885F, 0.003256593F, 5.9223807e-5F, 3.4757817e-5F,
                              1.1875255e-5F, -1.7389295e-6F, 1.913698e-7F);
  TYNE_UNROLL
  for (int squaring = 0; squaring < 4; ++squaring) odds = odds * odds;
  return T::multiply_add(T::max(x, Floats(0.0F)), T::divide(distance, odds), Floats(-0.5F));
}

}  // namespace tyne::simd
