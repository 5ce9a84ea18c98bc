// Add, multiply and PReLU, with NumPy's broadcasting.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/ops/activation.hpp"
#include "tyne/ops/call.hpp"

namespace tyne::ops {

/// The extent along an axis of a shape that is aligned, at its end, with one of `rank`.
constexpr int broadcast_extent(const Shape& shape, int axis, int rank) {
  return axis < rank - shape.rank ? 1 : shape[axis - rank + shape.rank];
}

constexpr Result<Shape> broadcast_shape(const Shape& a, const Shape& b) {
  const int rank = std::max(a.rank, b.rank);
  Shape result;
  for (int axis = 0; axis < rank; ++axis) {
    const int from_a = broadcast_extent(a, axis, rank);
    const int from_b = broadcast_extent(b, axis, rank);
    if (from_a != from_b && from_a != 1 && from_b != 1) return fail(a, " and ", b, " do not broadcast");
    result.push_back(std::max(from_a, from_b));
  }
  return result;
}

/// Visits the output in order, with the offsets of both inputs.
constexpr kernels::LoopNest<2> broadcast_loops(const Site& site) {
  const Shape& output = site.output().shape;
  kernels::LoopNest<2> loops;
  for (int axis = 0; axis < output.rank; ++axis) {
    const auto stride = [&](const Shape& input) -> std::ptrdiff_t {
      return broadcast_extent(input, axis, output.rank) == 1 ? 0 : input.stride(axis - output.rank + input.rank);
    };
    loops.push(output[axis], {stride(site.inputs[0].shape), stride(site.inputs[1].shape)});
  }
  return loops;
}

template <kernels::Arithmetic arithmetic>
struct Binary {
  static constexpr bool adds = arithmetic == kernels::Arithmetic::add;
  static constexpr bool multiplies = arithmetic == kernels::Arithmetic::multiply;
  static constexpr std::string_view name = std::array{"add", "mul", "prelu"}[static_cast<std::size_t>(arithmetic)];
  static constexpr Arity arity{2};

  Activation activation{};

  void describe(auto&& field) const { field("activation", activation); }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    TYNE_TRY(check_arithmetic(inputs[0], inputs[1]));
    TYNE_TRY(check_arithmetic(inputs[0], outputs[0]));
    const Result<Shape> shape = broadcast_shape(inputs[0].shape, inputs[1].shape);
    TYNE_TRY(shape);
    outputs[0].shape = *shape;
    return {};
  }

  void reference(const Call& call) const {
    with_arithmetic(call.input().type, [&]<class T> {
      const auto combine = combiner<T>(call);
      T* output = call.out<T>();
      broadcast_loops(call).for_each(
          [&](const auto& at) { *output++ = static_cast<T>(combine(call.in<T>(0)[at[0]], call.in<T>(1)[at[1]])); });
    });
  }

  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    const auto binary = [&]<class Formula>(Formula formula) {
      return kernels::Binary<Formula>{broadcast_loops(site), site.inputs[0].size(), site.inputs[1].size(),
                                      site.output().size(), formula};
    };
    if (site.is_float()) return binary(kernels::FloatArithmetic<arithmetic>{activation.bounds()});
    return binary(kernels::CodeArithmetic<arithmetic>{kernels::Codes::of(site.inputs[0]),
                                                      kernels::Codes::of(site.inputs[1]),
                                                      activation.codes(site.output()), multipliers(site)});
  }

 private:
  /// Which steps are in float and which in double follows TensorFlow Lite.
  static constexpr kernels::Multipliers multipliers(const Site& site) {
    const float a = site.inputs[0].quantization.scale;
    const float b = site.inputs[1].quantization.scale;
    const float output = site.output().quantization.scale;
    if constexpr (adds) {
      const double common = 2.0 * std::max(a, b);
      return {Multiplier::from(a / common), Multiplier::from(b / common),
              Multiplier::from(common / (double{output} * (1 << kernels::add_headroom)))};
    } else if constexpr (multiplies) {
      return {Multiplier::from(a * b / output)};
    } else {
      return {Multiplier::from(a / output), Multiplier::from(a * b / output)};
    }
  }

  template <std::same_as<float> T>
  [[nodiscard]] auto combiner(const Site& /*site*/) const {
    return [this](float a, float b) {
      if constexpr (adds) return activation(a + b);
      return activation(multiplies || a < 0 ? a * b : a);
    };
  }

  template <Code T>
  [[nodiscard]] auto combiner(const Site& site) const {
    return [&site, by = multipliers(site), encode = Encoder(site.output(), activation)](T a_code, T b_code) {
      const int a = a_code - site.inputs[0].quantization.zero_point;
      const int b = b_code - site.inputs[1].quantization.zero_point;
      if constexpr (adds) {
        const int sum = rescale(a << kernels::add_headroom, by.first) + rescale(b << kernels::add_headroom, by.second);
        return encode(rescale(sum, by.third));
      } else if constexpr (multiplies) {
        return encode(rescale(a * b, by.first));
      } else {
        return encode(a >= 0 ? rescale(a, by.first) : rescale(a * b, by.second));
      }
    };
  }
};

using Add = Binary<kernels::Arithmetic::add>;
using Mul = Binary<kernels::Arithmetic::multiply>;
/// The second input is the slope below zero.
using PRelu = Binary<kernels::Arithmetic::prelu>;

}  // namespace tyne::ops
