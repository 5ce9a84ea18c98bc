// Operators with weights.
#pragma once

#include <array>

#include "tyne/parsers/tflite/source.hpp"

namespace tyne::tflite::convert {

template <ops::Activated Op, class Table>
void convolution(Source& source) {
  const auto& table = source.attributes<Table>();
  source.emit(Op{.stride = {table.stride_y(), table.stride_x()},
                 .dilation = {table.dilation_y(), table.dilation_x()},
                 .padding = source.padding(table.padding()),
                 .activation = source.activation(table.clamp())});
}

inline void fully_connected(Source& source) {
  const auto& table = source.attributes<format::Dense>();
  if (table.weight_order() != 0) return source.refuse("shuffled weights are not supported");
  source.emit(ops::FullyConnected{.keep_dims = table.keep_dims(), .activation = source.activation(table.clamp())});
}

inline constexpr auto weighted_rules = [] {
  using enum format::Builtin;
  return std::to_array<Rule>({
      {CONV_2D, "conv2d", convolution<ops::Conv2d, format::Conv>},
      {DEPTHWISE_CONV_2D, "depthwise_conv2d", convolution<ops::DepthwiseConv2d, format::Depthwise>},
      {FULLY_CONNECTED, "dense", fully_connected},
  });
}();

}  // namespace tyne::tflite::convert
