// Operators with weights.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "tyne/parsers/tflite/source.hpp"

namespace tyne::tflite::convert {

/// Old files label the signed weights of a float layer as uint8.
inline std::vector<ValueId> with_signed_weights(Source& source) {
  std::vector<ValueId> operands = source.inputs();
  if (operands.size() < 2 || source.info(operands[0]).type != DataType::float32) return operands;
  TensorInfo weights = source.info(operands[1]);
  if (weights.type != DataType::uint8) return operands;
  if (source.data(operands[1]) == nullptr) source.refuse("uint8 weights on float32 activations must be a constant");
  if (source.failed()) return operands;
  weights.type = DataType::int8;
  weights.quantization.zero_point = 0;
  weights.quantization.zero_points = {};
  operands[1] = source.take(source.builder().graph().add_constant(weights, source.data(operands[1])));
  return operands;
}

/// The bias's type chooses a 16-bit layer's rounding, so one with 32-bit sums gets zeros if it has none.
inline void mark_sum_type(Source& source, format::Type sums, std::vector<ValueId>& operands) {
  if (sums != format::Type::Int32 || operands.size() != 2 || source.info(operands[0]).type != DataType::int16) return;
  operands.push_back(source.constant<std::int32_t>({source.info(operands[1]).shape[0]}, {}, [](auto /*zeros*/) {}));
}

template <ops::Activated Op, class Table>
void convolution(Source& source) {
  const auto& table = source.attributes<Table>();
  source.emit(Op{.stride = {table.stride_y(), table.stride_x()},
                 .dilation = {table.dilation_y(), table.dilation_x()},
                 .padding = source.padding(table.padding()),
                 .activation = source.activation(table.clamp())},
              with_signed_weights(source));
}

/// Shuffled weights are signed, and come in tiles of 4 outputs by 16 inputs.
inline ValueId unshuffled(Source& source, ValueId weights) {
  const TensorInfo info = source.info(weights);
  const Shape& shape = info.shape;
  const auto* shuffled = static_cast<const std::int8_t*>(source.data(weights));
  if (shuffled == nullptr || info.type != DataType::uint8 || shape.rank != 2 || shape[0] % 4 != 0 ||
      shape[1] % 16 != 0) {
    source.refuse("shuffled weights must be a uint8 constant of whole 4x16 tiles, but are ", info);
  }
  return source.constant<std::int8_t>(shape, {info.quantization.scale}, [&](std::span<std::int8_t> plain) {
    for (std::ptrdiff_t top = 0; top < shape[0]; top += 4) {
      for (int left = 0; left < shape[1]; left += 16) {
        for (int row = 0; row < 4; ++row, shuffled += 16)
          std::copy_n(shuffled, 16, &plain[(top + row) * shape[1] + left]);
      }
    }
  });
}

inline void fully_connected(Source& source) {
  const auto& table = source.attributes<format::Dense>();
  const ops::FullyConnected op{table.keep_dims(), table.asymmetric(), source.activation(table.clamp())};
  std::vector<ValueId> operands = with_signed_weights(source);
  mark_sum_type(source, table.sum_type(), operands);
  if (table.weight_order() == 0) return source.emit(op, std::move(operands));
  if (table.weight_order() != 1) return source.refuse("weight order ", int{table.weight_order()}, " is not supported");
  const ValueId weights = unshuffled(source, source.input(1));
  if (source.failed()) return;
  operands[1] = weights;
  // A second output is the room that TensorFlow Lite shuffles the input in.
  source.yield(source.add(op, std::move(operands), source.result()));
}

inline void batch_matmul(Source& source) {
  const auto& table = source.attributes<format::MatMul>();
  std::vector<ValueId> operands = source.inputs();
  if (const int rank = source.shape(0).rank; table.transpose_a() && rank >= 2) {
    ops::Transpose swap;
    for (int axis = 0; axis < rank; ++axis) swap.permutation.push_back(axis);
    std::swap(swap.permutation[rank - 2], swap.permutation[rank - 1]);
    operands[0] = source.add(swap, {operands[0]});
  }
  source.emit(ops::MatMul{table.transpose_b(), table.asymmetric()}, std::move(operands));
}

/// The file's order is the output's shape, the weights, the activations and the bias.
inline void emit_transposed(Source& source, const ops::Operator& op, const Shape& shape, format::Type sums = {}) {
  std::vector<ValueId> operands{source.input(2), source.input(1)};
  if (source.has(3)) operands.push_back(source.input(3));
  mark_sum_type(source, sums, operands);
  const ValueId output = source.add(op, std::move(operands), source.result());
  if (source.info(output).shape != shape) source.refuse("the output is ", source.info(output).shape, ", not ", shape);
  source.yield(output);
}

inline void transpose_conv(Source& source) {
  const auto& table = source.attributes<format::TransposedConv>();
  const Shape shape = source.list(0, "output's shape");
  emit_transposed(source,
                  ops::TransposeConv2d{.stride = {table.stride_y(), table.stride_x()},
                                       .padding = source.padding(table.padding()),
                                       .size = {shape[1], shape[2]},
                                       .activation = source.activation(table.clamp())},
                  shape, table.sum_type());
}

/// MediaPipe's own. Its padding depends on the input's size, not the output's.
inline void transpose_conv_bias(Source& source) {
  struct {
    std::int32_t padding, stride_x, stride_y;
  } given{};
  constexpr std::int32_t is_same = 1;
  constexpr std::int32_t is_valid = 2;
  const std::span<const std::byte> bytes = source.custom_bytes();
  if (bytes.size() >= sizeof given) std::memcpy(&given, bytes.data(), sizeof given);
  if ((given.padding != is_same && given.padding != is_valid) || std::min(given.stride_x, given.stride_y) < 1) {
    return source.refuse("the attributes are damaged");
  }
  const auto cut = [&](int axis, int stride) {
    const int covered = (source.shape(0)[axis] - 1) % stride + 1;
    return given.padding == is_same ? std::max(source.shape(1)[axis] - covered, 0) : 0;
  };
  const int rows = cut(1, given.stride_y);
  const int columns = cut(2, given.stride_x);
  source.emit(ops::TransposeConv2d{.stride = {given.stride_y, given.stride_x},
                                   .padding = {rows / 2, rows - rows / 2, columns / 2, columns - columns / 2}});
}

inline ops::Conv3d conv_3d_attributes(Source& source) {
  const auto& table = source.attributes<format::Conv3d>();
  return {.stride = {table.stride_z(), table.stride_y(), table.stride_x()},
          .dilation = {table.dilation_z(), table.dilation_y(), table.dilation_x()},
          .padding = source.padding(table.padding()),
          .activation = source.activation(table.clamp())};
}

inline void conv_3d(Source& source) { source.emit(conv_3d_attributes(source)); }

inline void conv_3d_transpose(Source& source) {
  ops::Conv3d op = ops::with_kind(conv_3d_attributes(source), ops::Conv3d::Kind::transposed);
  const Shape shape = source.list(0, "output's shape");
  op.size = {shape[1], shape[2], shape[3]};
  emit_transposed(source, op, shape);
}

inline constexpr auto weighted_rules = [] {
  using enum format::Builtin;
  return std::to_array<Rule>({
      {BATCH_MATMUL, "matmul", batch_matmul},
      {CONV_2D, "conv2d", convolution<ops::Conv2d, format::Conv>},
      {CONV_3D, "conv3d", conv_3d},
      {CONV_3D_TRANSPOSE, "transpose_conv3d", conv_3d_transpose},
      {DEPTHWISE_CONV_2D, "depthwise_conv2d", convolution<ops::DepthwiseConv2d, format::Depthwise>},
      {FULLY_CONNECTED, "dense", fully_connected},
      {TRANSPOSE_CONV, "transpose_conv2d", transpose_conv},
      {CUSTOM, "transpose_conv2d", transpose_conv_bias, "Convolution2DTransposeBias"},
  });
}();

}  // namespace tyne::tflite::convert
