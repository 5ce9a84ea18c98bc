// The S-shaped functions, written once over the primitives.
//
// Both start from a ratio u / v that is close to tanh(x / 2) and double its angle. Doubling squares
// the distance from 1, so a short polynomial suffices and its rounding errors fade towards the ends.
// The absolute error is below 2e-7, the ends are exactly -1, 0 and 1, and NaN stays NaN.
#pragma once

#include "tyne/simd/compiler.hpp"
#include "tyne/simd/exponential.hpp"
#include "tyne/simd/target.hpp"

namespace tyne::simd {

namespace detail {

/// tanh(x / Divisor / 2) is close to `x * odd / even`. The coefficients are a minimax fit of the
/// doubled angle's relative error, which is 1e-8 before rounding. `Divisor` is a power of two.
template <Target T, int Divisor>
struct HalfAngle {
  using Floats = typename T::Floats;

  Floats x;  ///< clamped to where the doubled angle rounds to 1
  Floats odd;
  Floats even;

  TYNE_INLINE explicit HalfAngle(const Floats& unbounded) : x(T::clamp(unbounded, Floats(-limit), Floats(limit))) {
    constexpr float d = Divisor;
    constexpr float d2 = d * d;
    constexpr float constant = 830917.69F * d2 * d2 * d2;
    const Floats square = x * x;
    odd = T::multiply_add(Floats(12346.924F * d2 * d), square, Floats(46.969408F * d));
    odd = T::multiply_add(Floats(constant / d / 2), square, odd);
    // A leading coefficient of 1 saves a multiplication.
    even = T::multiply_add(Floats(93936.95F * d2 * d2), square, square + Floats(997.74311F * d2));
    even = T::multiply_add(Floats(constant), square, even);
  }

 private:
  static constexpr float limit = 9.75F * Divisor;
};

}  // namespace detail

/// Times a factor, which is free. The error is relative, so even a tiny probability keeps its digits.
template <Target T>
TYNE_INLINE typename T::Floats logistic(const typename T::Floats& x,
                                        const typename T::Floats& factor = typename T::Floats(1.0F)) {
  using Floats = typename T::Floats;
  const Floats one(1.0F);
  const Exponential<T> odds_against(Floats(0.0F) - x);
  return T::divide(factor, T::multiply_add(one, odds_against.power, one + odds_against.excess));
}

/// A quicker logistic with an absolute error, which is all that a gate needs:
/// 1 - (v - u)^2 / ((v + u)^2 + (v - u)^2)
template <Target T>
TYNE_INLINE typename T::Floats gate_logistic(const typename T::Floats& x) {
  using Floats = typename T::Floats;
  const detail::HalfAngle<T, 2> half(x);
  const Floats u = half.x * half.odd;
  const Floats total = half.even + u;
  const Floats gap = half.even - u;
  const Floats gap_squared = gap * gap;
  return Floats(1.0F) - T::divide(gap_squared, T::multiply_add(gap_squared, total, total));
}

/// 2uv / (2|u|v + (v - |u|)^2), a form that no rounding takes beyond 1. Near zero the error is relative.
template <Target T>
TYNE_INLINE typename T::Floats tanh(const typename T::Floats& x) {
  using Floats = typename T::Floats;
  const detail::HalfAngle<T, 1> half(x);
  const Floats magnitude = T::max(half.x, Floats(0.0F) - half.x);
  const Floats product = half.odd * half.even;
  const Floats gap = half.even - magnitude * half.odd;
  return T::divide((half.x + half.x) * product, T::multiply_add((magnitude + magnitude) * product, gap, gap));
}

}  // namespace tyne::simd
