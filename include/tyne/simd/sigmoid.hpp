// The S-shaped functions, written once over the primitives.
#pragma once

#include "tyne/simd/compiler.hpp"
#include "tyne/simd/target.hpp"

namespace tyne::simd {

template <Target T>
TYNE_INLINE typename T::Floats logistic(const typename T::Floats& x) {
  using Floats = typename T::Floats;
  return Floats(1.0F) / (Floats(1.0F) + T::exp(Floats(0.0F) - x));
}

template <Target T>
TYNE_INLINE typename T::Floats tanh(const typename T::Floats& x) {
  using Floats = typename T::Floats;
  return logistic<T>(x + x) * Floats(2.0F) - Floats(1.0F);
}

}  // namespace tyne::simd
