// Operators that work on each element.
#pragma once

#include <array>

#include "tyne/parsers/tflite/source.hpp"

namespace tyne::tflite::convert {

template <ops::Activated Op, class Table>
void clamped(Source& source) {
  source.emit(Op{.activation = source.activation(source.attributes<Table>().clamp())});
}

inline void leaky_relu(Source& source) { source.emit(ops::LeakyRelu{{source.attributes<format::Leak>().slope()}}); }

inline constexpr auto elementwise_rules = [] {
  using enum format::Builtin;
  return std::to_array<Rule>({
      {ADD, "add", clamped<ops::Add, format::Add>},
      {MUL, "mul", clamped<ops::Mul, format::Mul>},
      {DEQUANTIZE, "dequantize", plain<ops::Dequantize{}>},
      {QUANTIZE, "quantize", plain<ops::Quantize{}>},
      {LEAKY_RELU, "leaky_relu", leaky_relu},
      {LOGISTIC, "logistic", plain<ops::Logistic{}>},
      {PRELU, "prelu", plain<ops::PRelu{}>},
      {RELU, "relu", plain<ops::Relu{}>},
      {RELU6, "relu", plain<ops::Relu{{activation::relu6}}>},
      {RELU_0_TO_1, "relu", plain<ops::Relu{{activation::relu_0_to_1}}>},
      {RELU_N1_TO_1, "relu", plain<ops::Relu{{activation::relu_n1_to_1}}>},
  });
}();

}  // namespace tyne::tflite::convert
