// The function that a recurrent layer applies to its sums. Unlike an Activation, it need not be a clamp.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/coding.hpp"
#include "tyne/simd/sigmoid.hpp"

namespace tyne {

enum class Nonlinearity : std::uint8_t { none, relu, relu_n1_to_1, relu6, tanh, sign_bit, logistic };

constexpr std::string_view name_of(Nonlinearity function) {
  constexpr std::array<std::string_view, 7> names{"none", "relu",     "relu_n1_to_1", "relu6",
                                                  "tanh", "sign_bit", "logistic"};
  return names[static_cast<std::size_t>(function)];
}

namespace kernels {

/// Of the functions that are clamps.
TYNE_INLINE constexpr Bounds bounds_of(Nonlinearity function) {
  switch (function) {
    case Nonlinearity::relu: return {.low = 0};
    case Nonlinearity::relu_n1_to_1: return {-1, 1};
    case Nonlinearity::relu6: return {0, 6};
    default: return {};
  }
}

TYNE_INLINE float apply(Nonlinearity function, float x) {
  if (function == Nonlinearity::tanh) return std::tanh(x);
  if (function == Nonlinearity::logistic) return 1 / (1 + std::exp(-x));
  if (function == Nonlinearity::sign_bit) return std::signbit(x) ? 1 : 0;
  const Bounds bounds = bounds_of(function);
  return std::min(std::max(x, bounds.low), bounds.high);
}

/// The sign bit is a step, so any other order of summing could flip it.
constexpr bool has_vector_form(Nonlinearity function) { return function != Nonlinearity::sign_bit; }

template <simd::Target T>
TYNE_INLINE typename T::Floats apply(Nonlinearity function, const typename T::Floats& x) {
  if (function == Nonlinearity::tanh) return simd::tanh<T>(x);
  if (function == Nonlinearity::logistic) return simd::logistic<T>(x);
  return Coder<T, float>(bounds_of(function)).encode(x);
}

}  // namespace kernels

}  // namespace tyne
