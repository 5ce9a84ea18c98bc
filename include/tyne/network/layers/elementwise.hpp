// Layers that work on each element. Conversions are here, and the rest in the headers below.
#pragma once

#include <concepts>

#include "tyne/network/layers/binary.hpp"
#include "tyne/network/layers/unary.hpp"
#include "tyne/network/record.hpp"
#include "tyne/ops/operator.hpp"

namespace tyne {

template <QuantizedElement Output>
constexpr auto quantize(const Operand auto& x) {
  return record<ops::Quantize{}, Output>(x);
}

template <std::same_as<float> Output = float>
constexpr auto dequantize(const Operand auto& x) {
  return record<ops::Dequantize{}, Output>(x);
}

/// Between types that have no scale. On a tensor, `cast` is the lazy function.
template <Element Output = float>
constexpr auto cast(const Symbolic auto& x) {
  return record<ops::Cast{}, Output>(x);
}

/// Takes quantised elements for the integers that they store.
template <Element Output>
constexpr auto cast_codes(const Operand auto& x) {
  return record<ops::Cast{ops::Cast::Kind::codes}, Output>(x);
}

}  // namespace tyne
