// Dense layers and products of matrices, on the types that WeightedLayer lists.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "tyne/ops/weighted_sum.hpp"

namespace tyne::ops {

/// Takes activations, weights [outputs, inputs] and an optional bias. The activations are rows of `inputs` values.
struct FullyConnected {
  static constexpr std::string_view name = "dense";
  static constexpr Arity arity = WeightedSum::arity;
  static constexpr bool has_weights = true;

  bool keep_dims = true;    ///< only the last axis changes; otherwise the output is [rows, outputs]
  bool asymmetric = false;  ///< the range that each float row is quantised by, for 8-bit weights
  Activation activation{};

  void describe(auto&& field) const {
    field("keep_dims", keep_dims);
    field("asymmetric", asymmetric);
    field("activation", activation);
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& input = inputs[0].shape;
    const Shape& weights = inputs[1].shape;
    TYNE_TRY(check_rank("weights", inputs[1], 2));
    if (keep_dims ? input.rank == 0 || input.back() != weights[1] : input.size() % weights[1] != 0) {
      return fail("the input ", input, " does not fit the weights ", weights);
    }
    TYNE_TRY(WeightedSum::check_types(inputs, outputs[0], 0));
    Shape& output = outputs[0].shape;
    output = keep_dims ? input : Shape{static_cast<int>(input.size() / weights[1]), 1};
    output[output.rank - 1] = weights[0];
    return {};
  }

  [[nodiscard]] constexpr WeightedSum lower(const Site& site) const {
    const TensorInfo& weights = site.inputs[1];
    const auto rows = static_cast<int>(site.input().size() / weights.shape[1]);
    return {{.layer = {{{.batches = rows}, weights.shape[1], weights.shape[0]}},
             .strides = {weights.shape[1], weights.shape[1], 1},
             .activation = activation,
             .float_scale_product = weights.quantization.per_tensor(),
             .asymmetric = asymmetric}};
  }
};

/// [..., rows, depth] times [..., depth, columns]. The leading axes broadcast.
struct MatMul {
  static constexpr std::string_view name = "matmul";
  static constexpr Arity arity{2};

  bool transpose_right = false;  ///< it is [..., columns, depth]
  bool asymmetric = false;       ///< as for FullyConnected

  void describe(auto&& field) const {
    field("transpose_right", transpose_right);
    field("asymmetric", asymmetric);
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& left = inputs[0].shape;
    const Shape& right = inputs[1].shape;
    if (std::min(left.rank, right.rank) < 2 || left.back() != right[depth_axis(right)]) {
      return fail("cannot multiply ", left, " by ", transpose_right ? "the transpose of " : "", right);
    }
    TYNE_TRY(WeightedSum::check_types(inputs, outputs[0], column_axis(right)));
    Shape output;
    for (int from_end = std::max(left.rank, right.rank); from_end > 2; --from_end) {
      const int a = extent(left, from_end);
      const int b = extent(right, from_end);
      if (a != b && a != 1 && b != 1) return fail("the batches of ", left, " and ", right, " do not broadcast");
      output.push_back(std::max(a, b));
    }
    output.push_back(extent(left, 2));
    output.push_back(right[column_axis(right)]);
    outputs[0].shape = output;
    return {};
  }

  [[nodiscard]] constexpr WeightedSum lower(const Site& site) const {
    const Shape& left = site.input().shape;
    const Shape& right = site.inputs[1].shape;
    const Shape& output = site.output().shape;
    // Inner batches that share their right-hand side are just more rows.
    int row_axes = 2;
    while (row_axes < left.rank && extent(right, row_axes + 1) == 1) ++row_axes;
    const auto rows = static_cast<int>(left.product(left.rank - row_axes, left.rank - 1));
    WeightedSum sum{{.layer = {{{.batches = rows}, left.back(), output.back()}},
                     .strides = {right.stride(column_axis(right)), 0, right.stride(depth_axis(right))},
                     .float_scale_product = site.inputs[1].quantization.per_tensor(),
                     .asymmetric = asymmetric}};
    for (int from_end = output.rank; from_end > row_axes; --from_end) {
      sum.matrices.push(extent(output, from_end), {stride(left, from_end), stride(right, from_end)});
    }
    return sum;
  }

 private:
  [[nodiscard]] constexpr int depth_axis(const Shape& right) const { return right.rank - (transpose_right ? 1 : 2); }
  [[nodiscard]] constexpr int column_axis(const Shape& right) const { return right.rank - (transpose_right ? 2 : 1); }

  static constexpr int extent(const Shape& shape, int from_end) {
    return from_end > shape.rank ? 1 : shape[shape.rank - from_end];
  }
  static constexpr std::ptrdiff_t stride(const Shape& shape, int from_end) {
    return extent(shape, from_end) == 1 ? 0 : shape.stride(shape.rank - from_end);
  }
};

}  // namespace tyne::ops
