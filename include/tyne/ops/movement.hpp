// Operators that move values of any type: reshape, transpose, pad and concatenate.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string_view>

#include "tyne/ops/activation.hpp"
#include "tyne/ops/call.hpp"

namespace tyne::ops {

constexpr Status check_movable(const TensorInfo& input, const TensorInfo& output) {
  if (input.quantization.per_axis()) return fail("cannot move ", input, ", whose scales belong to an axis");
  return check_same_type(input, output);
}

/// The planner gives the output the input's memory, so nothing runs.
struct Reshape {
  static constexpr std::string_view name = "reshape";
  static constexpr Arity arity{};

  Shape shape{};  ///< one extent may be -1, for whatever is left

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    TYNE_TRY(check_movable(inputs[0], outputs[0]));
    const auto mismatch = [&] { return fail("cannot turn ", inputs[0].shape, " into ", shape); };
    const int* const open = std::find(shape.begin(), shape.end(), -1);
    std::ptrdiff_t left = inputs[0].size();
    for (const int& extent : shape) {
      if (&extent == open) continue;
      if (extent < 1 || left % extent != 0) return mismatch();
      left /= extent;
    }
    if (open == shape.end() && left != 1) return mismatch();
    outputs[0].shape = shape;
    if (open != shape.end()) outputs[0].shape[static_cast<int>(open - shape.begin())] = static_cast<int>(left);
    return {};
  }

  TYNE_WHEN_USED
  static void reference(const Call& call) { std::memmove(call.out<void>(), call.in<void>(), call.input().bytes()); }
};

struct Transpose {
  static constexpr std::string_view name = "transpose";
  static constexpr Arity arity{};

  Axes permutation{};  ///< the input's axis for each of the output's

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& input = inputs[0].shape;
    TYNE_TRY(check_movable(inputs[0], outputs[0]));
    unsigned seen = 0;
    outputs[0].shape = {};
    for (const int axis : permutation) {
      TYNE_TRY(check_axis(axis, input));
      seen |= 1U << from_start(axis, input);
      outputs[0].shape.push_back(input[from_start(axis, input)]);
    }
    if (permutation.rank != input.rank || seen + 1 != 1U << input.rank) {
      return fail(permutation, " is not a permutation of the axes of ", input);
    }
    return {};
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    const std::size_t bytes = size_of(call.input().type);
    loops(call).for_each(
        [&](const auto& at) { std::memcpy(call.out<std::byte>() + at[1], call.in<std::byte>() + at[0], bytes); });
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& /*target*/) const {
    return kernels::Permute::of(loops(site), static_cast<std::ptrdiff_t>(size_of(site.input().type)));
  }

 private:
  [[nodiscard]] constexpr kernels::LoopNest<2> loops(const Site& site) const {
    const Shape& input = site.input().shape;
    const Shape& output = site.output().shape;
    const auto bytes = static_cast<std::ptrdiff_t>(size_of(site.input().type));
    kernels::LoopNest<2> nest;
    for (int axis = 0; axis < output.rank; ++axis) {
      nest.push(output[axis],
                {bytes * input.stride(from_start(permutation[axis], input)), bytes * output.stride(axis)});
    }
    return nest;
  }
};

/// Pads with a second input of one value, or else with zero.
struct Pad {
  static constexpr std::string_view name = "pad";
  static constexpr Arity arity{1, 2};

  std::array<int, max_rank> before{};
  std::array<int, max_rank> after{};

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    for (const TensorInfo& input : inputs) TYNE_TRY(check_movable(input, outputs[0]));
    if (inputs.size() > 1 && inputs[1].size() != 1) return fail("the value must be one number, but is ", inputs[1]);
    Shape& output = outputs[0].shape = inputs[0].shape;
    for (int axis = 0; axis < max_rank; ++axis) {
      if (before[axis] == 0 && after[axis] == 0) continue;
      TYNE_TRY(check_axis(axis, output));
      if (before[axis] < 0 || after[axis] < 0) return fail("the padding must not be negative");
      const Result<int> extent = checked_extent(std::int64_t{before[axis]} + output[axis] + after[axis]);
      TYNE_TRY(extent);
      output[axis] = *extent;
    }
    return {};
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    const Shape& input = call.input().shape;
    const Shape& output = call.output().shape;
    kernels::LoopNest<2> loops;
    std::ptrdiff_t corner = 0;
    for (int axis = 0; axis < input.rank; ++axis) {
      loops.push(input[axis], {input.stride(axis), output.stride(axis)});
      corner += before[axis] * output.stride(axis);
    }
    with_storage(call.input().type, [&]<class T> {
      T value{};
      if constexpr (Code<T>) value = static_cast<T>(call.output().quantization.zero_point);
      std::fill_n(call.out<T>(), output.size(), call.inputs.size() > 1 ? *call.in<T>(1) : value);
      const T* const from = call.in<T>();
      T* const to = call.out<T>() + corner;
      if (loops.row.strides[1] == 1) {
        loops.for_each_row([&](const auto& at) { std::copy_n(from + at[0], loops.row.extent, to + at[1]); });
      } else {
        loops.for_each([&](const auto& at) { to[at[1]] = from[at[0]]; });
      }
    });
  }
};

/// An 8-bit input with another scale or zero point than the output is converted on the way.
struct Concat {
  static constexpr std::string_view name = "concat";
  static constexpr Arity arity{1, std::numeric_limits<std::size_t>::max()};

  int axis = -1;

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    TensorInfo& output = outputs[0];
    TYNE_TRY(check_axis(axis, inputs[0].shape));
    const int joined = from_start(axis, inputs[0].shape);
    std::int64_t total = 0;
    for (const TensorInfo& input : inputs) {
      TYNE_TRY(check_movable(input, output));
      if (input.quantization != output.quantization) TYNE_TRY(check_arithmetic(input, output));
      output.shape = inputs[0].shape;
      output.shape[joined] = input.shape[joined];
      if (input.shape != output.shape)
        return fail("cannot join ", inputs[0].shape, " and ", input.shape, " along axis ", axis);
      total += input.shape[joined];
    }
    const Result<int> extent = checked_extent(total);
    TYNE_TRY(extent);
    output.shape[joined] = *extent;
    return {};
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    const TensorInfo& output = call.output();
    const auto rows = static_cast<std::size_t>(output.shape.product(0, from_start(axis, output.shape)));
    auto* column = call.out<std::byte>();
    for (std::size_t index = 0; index < call.inputs.size(); ++index) {
      const TensorInfo& input = call.inputs[index];
      const std::size_t length = input.bytes() / rows;
      const std::size_t pitch = output.bytes() / rows;
      const bool converts = is_8_bit(input.type) && input.quantization != output.quantization;
      for (std::size_t row = 0; row < rows; ++row) {
        std::memcpy(column + row * pitch, call.in<std::byte>(index) + row * length, length);
        if (converts) convert(column + row * pitch, length, input, output);
      }
      column += length;
    }
  }

 private:
  /// In float, step for step as TensorFlow Lite does it.
  TYNE_WHEN_USED
  static void convert(void* codes, std::size_t count, const TensorInfo& from, const TensorInfo& to) {
    const float scale = from.quantization.scale * (1 / to.quantization.scale);
    const float offset = unfused(static_cast<float>(-from.quantization.zero_point) * scale);
    const Encoder encode(to, activation::none);
    with_8_bit(to.type, [&]<class T> {
      for (T& code : std::span(static_cast<T*>(codes), count)) {
        code = static_cast<T>(encode(round_to_steps(unfused(static_cast<float>(code) * scale) + offset)));
      }
    });
  }
};

}  // namespace tyne::ops
