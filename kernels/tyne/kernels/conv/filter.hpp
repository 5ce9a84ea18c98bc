// A layer's weights, bias and rescaling, as the model gives them.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyne/simd/fixed_point.hpp"
#include "tyne/tensor/quantization.hpp"

namespace tyne::kernels {

template <class W>
concept Weight = OneOf<W, float, std::int8_t, std::uint8_t>;

template <Weight W>
struct Filter {
  using Sum = std::conditional_t<std::same_as<W, float>, float, std::int32_t>;

  const W* weights;
  const Sum* biases;  ///< may be null
  std::ptrdiff_t output_stride;
  std::ptrdiff_t tap_stride;  ///< taps are row-major, and a tap's input channels are consecutive
  Quantization quantization;
  float input_scale;
  float output_scale;
  bool float_scale_product;  ///< input scale times weight scale is rounded to float

  [[nodiscard]] const W* at(int output, std::ptrdiff_t tap) const {
    return weights + output * output_stride + tap * tap_stride;
  }
  [[nodiscard]] Sum bias(int output) const { return biases != nullptr ? biases[output] : Sum{0}; }
  [[nodiscard]] Sum zero_point(int output) const {
    return std::same_as<W, float> ? Sum{0} : static_cast<Sum>(quantization.at(output).zero_point);
  }
  [[nodiscard]] Multiplier multiplier(int output) const {
    const float scale = quantization.at(output).scale;
    const double product = float_scale_product ? double{input_scale * scale} : double{input_scale} * scale;
    return Multiplier::from(product / output_scale);
  }
};

}  // namespace tyne::kernels
