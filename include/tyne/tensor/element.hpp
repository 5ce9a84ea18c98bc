// The element types of typed tensors.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>

#include "tyne/tensor/data_type.hpp"
#include "tyne/tensor/quantization.hpp"

namespace tyne {

/// A code whose type holds its scale and zero point. It does not convert to or from integers.
template <Code C, float Scale, int ZeroPoint = 0>
  requires(Scale > 0 && code_range(data_type_of<C>).clamp(ZeroPoint) == ZeroPoint)
struct Quantized {
  static constexpr Quantization quantization{Scale, ZeroPoint};

  C code;

  static constexpr Quantized from(float real) {
    return {static_cast<C>(quantize(real, quantization, code_range(data_type_of<C>)))};
  }
  constexpr explicit operator float() const { return dequantize(code, quantization); }
  friend constexpr bool operator==(Quantized, Quantized) = default;
};

template <float Scale, int ZeroPoint = 0>
using QInt8 = Quantized<std::int8_t, Scale, ZeroPoint>;
template <float Scale, int ZeroPoint = 0>
using QUInt8 = Quantized<std::uint8_t, Scale, ZeroPoint>;
template <float Scale, int ZeroPoint = 0>
using QInt16 = Quantized<std::int16_t, Scale, ZeroPoint>;

/// A code whose scale depends on its index along `Axis`. `Scales` is a constexpr array of floats.
template <Code C, const auto& Scales, int Axis = 0, int ZeroPoint = 0>
  requires std::convertible_to<decltype(Scales), std::span<const float>>
struct PerAxis {
  static constexpr Quantization quantization{.zero_point = ZeroPoint, .scales = Scales, .axis = Axis};

  C code;

  friend constexpr bool operator==(PerAxis, PerAxis) = default;
};

/// As PerAxis, with a zero point for each index too.
template <Code C, const auto& Scales, const auto& ZeroPoints, int Axis = 0>
  requires std::convertible_to<decltype(Scales), std::span<const float>> &&
           std::convertible_to<decltype(ZeroPoints), std::span<const std::int32_t>>
struct PerAxisAffine {
  static constexpr Quantization quantization{.scales = Scales, .zero_points = ZeroPoints, .axis = Axis};

  C code;

  friend constexpr bool operator==(PerAxisAffine, PerAxisAffine) = default;
};

/// Outside a requires-expression, Clang 22 finds no members in an `E` that is spelled through an alias.
template <class E>
concept QuantizedElement = requires {
  requires Code<decltype(E::code)>;
  requires std::same_as<decltype(E::quantization), const Quantization>;
};

template <class E>
concept Element = Storage<E> || QuantizedElement<E>;

template <Element E>
inline constexpr DataType element_type = data_type_of<E>;
template <QuantizedElement E>
inline constexpr DataType element_type<E> = data_type_of<decltype(E::code)>;

/// It has a name because GCC 16 crashes on a variable template that is initialised with empty braces.
inline constexpr Quantization unquantized{};

template <Element E>
inline constexpr Quantization element_quantization = unquantized;
template <QuantizedElement E>
inline constexpr Quantization element_quantization<E> = E::quantization;

}  // namespace tyne
